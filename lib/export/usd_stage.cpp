// A run as a USD stage, with a prim for each object: instances for bodies, points for agents and particles,
// curves for strands, and a mesh for anything else.
#include <algorithm>
#include <functional>

#include "export/crowds.hpp"
#include "export/exporters.hpp"
#include "export/water.hpp"
#include "formats/exports/usda.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/parallel/parallel.hpp"
#include "recording/coloring.hpp"
#include "recording/liquid_surface.hpp"
#include "recording/output.hpp"
#include "recording/theme.hpp"

namespace sim::exports {
namespace {

using formats::usd_array;
using formats::UsdValue;

/// m. A particle may have no size, and would then not be drawn.
constexpr double sizeless_width = 0.02;

/// One prim at one frame.
struct PrimSample {
    std::vector<UsdValue> values;
    std::size_t count = 0;  ///< of its vertices, points or instances
    std::string identity;   ///< tells which they are: the text of their ids, or of the faces

    /// Empty bounds hide the prim.
    void add_bounds(const Bounds& bounds) {
        const Bounds shown = bounds.is_empty() ? Bounds{{}, {}} : bounds;
        values.push_back({"float3[] extent", usd_array(std::array{shown.low, shown.high})});
        values.push_back(
            {"token visibility", formats::usd_string(bounds.is_empty() ? "invisible" : "inherited")});
    }

    void add_ids(const formats::Table& table) {
        std::vector<std::int64_t> ids;
        for (std::size_t row = 0; row < table.row_count(); ++row) ids.push_back(std::int64_t(table.id(row)));
        count = ids.size();
        identity = usd_array(ids);
        values.push_back({"int64[] ids", identity});
    }

    /// Each of these columns that the table has becomes a primvar.
    void add_columns(const formats::Table& table, std::initializer_list<std::string> names) {
        for (const std::string& name : names) {
            if (const formats::Table::Column* column = find_column(table, name))
                values.push_back({"float[] primvars:" + name, usd_array(column->values), "vertex"});
        }
    }

    void add_color(const Color& color) {
        values.push_back(
            {"color3f[] primvars:displayColor", usd_array(std::array{color.as<double>()}), "constant"});
    }
};

PrimSample mesh_sample(const formats::FrameMesh& mesh, const Color& color) {
    const Faces none;
    const Faces& faces = mesh.faces ? *mesh.faces : none;
    const std::string corners = usd_array(faces.triangles);
    PrimSample sample{
        {{"uniform token subdivisionScheme", formats::usd_string("none")},
         {"uniform bool doubleSided", "true"},
         {"int[] faceVertexCounts", usd_array(std::vector<std::int64_t>(faces.triangles.size(), 3))},
         {"int[] faceVertexIndices", corners},
         {"point3f[] points", usd_array(mesh.vertices)}},
        mesh.vertices.size(),
        corners};
    sample.add_bounds(bounds_of(mesh.vertices));
    sample.add_color(color);
    if (!faces.uv_triangles.empty()) {
        sample.values.push_back({"texCoord2f[] primvars:st", usd_array(faces.uvs), "faceVarying"});
        sample.values.push_back({"int[] primvars:st:indices", usd_array(faces.uv_triangles)});
    }
    return sample;
}

PrimSample water_sample(const formats::FrameMesh& mesh, const Color& color) {
    PrimSample sample = mesh_sample(mesh, color);
    const LiquidNormals shading(in_single_precision(mesh.vertices),
                                mesh.faces ? mesh.faces->triangles : std::span<const Triangle>());
    std::vector<Vec3> normals(shading.normals.size());
    std::ranges::transform(shading.normals, normals.begin(), &Vec3f::as<double>);
    sample.values.push_back({"normal3f[] primvars:normals", usd_array(normals), "faceVarying"});
    sample.values.push_back({"int[] primvars:normals:indices", usd_array(shading.triangles)});
    return sample;
}

/// `orientations` has half precision. Newer readers take this in its place, unless its earliest sample is
/// empty.
constexpr const char* fine_orientations = "quatf[] orientationsf";

PrimSample instances_sample(const formats::Table& table, const Bounds& prototype) {
    std::vector<Vec3> positions;
    std::vector<Quat> rotations;
    Bounds bounds;
    for (const Pose& pose : poses_in(table)) {
        positions.push_back(pose.position);
        rotations.push_back(pose.rotation);
        for (int corner = 0; corner < 8; ++corner) {
            const auto side = [&](int axis) {
                return ((corner >> axis & 1) == 0 ? prototype.low : prototype.high)[axis];
            };
            bounds.add(pose.to_world({side(0), side(1), side(2)}));
        }
    }
    const std::string orientations = usd_array(rotations);
    PrimSample sample{{{"int[] protoIndices", usd_array(std::vector<std::int64_t>(positions.size()))},
                       {"point3f[] positions", usd_array(positions)},
                       {"quath[] orientations", orientations},
                       {fine_orientations, orientations}}};
    sample.add_ids(table);
    sample.add_bounds(bounds);
    return sample;
}

/// Readers move points on from their last sample by their velocities, so the two must be sampled at each
/// frame, even in a steady stream, which looks the same at all.
UsdValue motion_value(const std::string& declaration, std::span<const Vec3> vectors) {
    return {.declaration = declaration, .text = usd_array(vectors), .is_always_sampled = true};
}

/// `width` is for the points that `table` gives no size.
PrimSample points_sample(std::span<const Vec3> points, const formats::Table& table, double width) {
    std::vector<double> widths(points.size(), width);
    const formats::Table::Column* sizes = find_column(table, "size");
    Bounds bounds;
    for (std::size_t row = 0; row < points.size(); ++row) {
        if (sizes != nullptr && sizes->values[row] > 0) widths[row] = sizes->values[row];
        bounds.add(Bounds{points[row], points[row]}.grown(widths[row] / 2));
    }
    PrimSample sample{
        {motion_value("point3f[] points", points), {"float[] widths", usd_array(widths), "vertex"}}};
    sample.add_bounds(bounds);
    return sample;
}

PrimSample curves_sample(std::span<const Vec3> points, const formats::Presentation::Strands& strands) {
    const std::vector<std::int64_t> counts(points.size() / strands.vertices_each, strands.vertices_each);
    PrimSample sample{
        {{"uniform token type", formats::usd_string("linear")},
         {"int[] curveVertexCounts", usd_array(counts)},
         {"point3f[] points", usd_array(points)},
         {"float[] widths", usd_array(std::vector(points.size(), 2 * strands.radius)), "vertex"}}};
    sample.add_bounds(points.empty() ? Bounds{} : bounds_of(points).grown(strands.radius));
    return sample;
}

/// Writes the prim of one object.
class ObjectPrim {
public:
    ObjectPrim(const ExportJob& job, const RecordedObject& object, std::span<const int> frames,
               const Color& color, formats::UsdaWriter& stage)
        : job_(job),
          object_(object),
          frames_(frames.first(object.presentation.still ? 1 : frames.size())),
          color_(color),
          stage_(stage) {}

    void write(const std::string& identifier) const {
        const formats::Presentation& look = object_.presentation;
        const bool has_tables = std::ranges::includes(object_.table_frames, frames_);
        const bool is_swarm = look.form == Form::points || (look.form == Form::glyphs && !look.scenery);
        const bool is_bodies = look.form == Form::posed && !look.soft && !look.still;
        if ((is_swarm || is_bodies) && !has_tables) {
            job_.notify('"' + object_.name + "\" is written as bare geometry; for " +
                        (is_swarm ? "points with ids" : "instances") +
                        ", run the scene with --formats obj,csv");
        }
        if (is_bodies && object_.is_rigid()) {
            stage_.open("PointInstancer", identifier, object_.name);
            write_instances();
        } else if (look.form == Form::points || (is_swarm && has_tables)) {
            stage_.open("Points", identifier, object_.name);
            has_tables ? write_rows() : write_vertices();
        } else if (look.form == Form::strands) {
            stage_.open("BasisCurves", identifier, object_.name);
            write_curves(has_tables);
        } else if (is_clear(object_)) {
            stage_.open("Mesh", identifier, object_.name, true);
            animate(
                [&](int frame) { return water_sample(shown_mesh(job_.recording, object_, frame), color_); });
            stage_.add_liquid_material(color_.as<double>());
        } else {
            stage_.open("Mesh", identifier, object_.name);
            animate(
                [&](int frame) { return mesh_sample(job_.recording.world_mesh(object_, frame), color_); });
        }
        stage_.close();
    }

private:
    /// Reads and formats a few frames at a time, so memory does not grow with the run.
    void animate(FunctionRef<PrimSample(int frame)> sample_at) const {
        constexpr std::size_t frames_at_once = 8;
        constexpr double moment = 1.0 / 64;  // of a frame
        PrimSample before;
        for (std::size_t first = 0; first < frames_.size(); first += frames_at_once) {
            std::vector<PrimSample> samples(min(frames_at_once, frames_.size() - first));
            parallel_for(samples.size(), 1,
                         [&](std::size_t k) { samples[k] = sample_at(frames_[first + k]); });
            for (std::size_t k = 0; k < samples.size(); ++k) {
                const int frame = frames_[first + k];
                // Readers blend arrays of one length, but as many points need not be the same points.
                if (samples[k].count == before.count && samples[k].identity != before.identity)
                    stage_.sample(frame - moment, std::move(before.values));
                stage_.sample(frame, samples[k].values);
                before = std::move(samples[k]);
            }
        }
    }

    void write_instances() const {
        const formats::FrameMesh& mesh = object_.rest_mesh.value();
        const Bounds bounds = bounds_of(mesh.vertices);
        if (job_.recording.table(object_, frames_.front()).row_count() == 0)
            stage_.sample(frames_.front() - 1, {{fine_orientations, usd_array(std::array{Quat{}})}});
        animate([&](int frame) { return instances_sample(job_.recording.table(object_, frame), bounds); });
        stage_.relate("prototypes", "Prototypes/shape");
        stage_.open("Scope", "Prototypes");
        stage_.open("Mesh", "shape");
        stage_.sample(0, mesh_sample(mesh, color_).values);
        stage_.close();
        stage_.close();
    }

    void write_vertices() const {
        animate([&](int frame) {
            PrimSample sample =
                points_sample(job_.recording.world_mesh(object_, frame).vertices, {}, sizeless_width);
            sample.add_color(color_);
            return sample;
        });
    }

    void write_curves(bool has_tables) const {
        animate([&](int frame) {
            PrimSample sample = curves_sample(job_.recording.world_mesh(object_, frame).vertices,
                                              object_.presentation.strands);
            if (has_tables)
                sample.add_columns(job_.recording.table(object_, frame), {"tension", "curvature", "twist"});
            sample.add_color(color_);
            return sample;
        });
    }

    void write_rows() const {
        const double width = object_.presentation.form == Form::glyphs ? glyph_width() : sizeless_width;
        const std::vector<std::string> groups = group_names(job_, object_, frames_);
        if (!groups.empty()) stage_.sample(0, {{"custom string[] groups", usd_array(groups)}});
        animate([&](int frame) {
            const formats::Table table = job_.recording.table(object_, frame);
            const bool on_floor = object_.presentation.on_floor;
            PrimSample sample = points_sample(world_vectors(table, "", on_floor), table, width);
            sample.add_ids(table);
            sample.values.push_back(
                motion_value("vector3f[] velocities", world_vectors(table, "v", on_floor)));
            sample.add_columns(table, {"age", "size", "mass"});
            groups.empty() ? sample.add_color(color_) : add_groups(sample, table, groups);
            return sample;
        });
    }

    void add_groups(PrimSample& sample, const formats::Table& table,
                    std::span<const std::string> groups) const {
        std::vector<std::int64_t> numbers;
        std::vector<Vec3> colors;
        for (const std::size_t number : group_numbers(object_, table, groups)) {
            numbers.push_back(std::int64_t(number));
            colors.push_back((groups.size() == 1 ? color_ : series_color(number)).as<double>());
        }
        sample.values.push_back({"int[] primvars:group", usd_array(numbers), "vertex"});
        sample.values.push_back({"color3f[] primvars:displayColor", usd_array(colors), "vertex"});
    }

    /// Gives the longest side of the box round the first boid or person that the run drew.
    double glyph_width() const {
        for (const int frame : frames_) {
            const std::size_t rows = job_.recording.table(object_, frame).row_count();
            const std::vector<Vec3> vertices = job_.recording.world_mesh(object_, frame).vertices;
            if (rows == 0 || vertices.size() < rows) continue;
            const Vec3 size = bounds_of(std::span(vertices).first(vertices.size() / rows)).size();
            return std::max({size.x, size.y, size.z});
        }
        return sizeless_width;
    }

    const ExportJob& job_;
    const RecordedObject& object_;
    std::span<const int> frames_;
    Color color_;
    formats::UsdaWriter& stage_;
};

}  // namespace

void export_usd(const ExportJob& job) {
    const std::vector<int> frames = job.recording.frames(job.objects, Files::meshes);
    Coloring coloring;
    coloring.observe(job.recording);

    std::vector<std::string> names;
    std::vector<PlanLayer> layers;
    for (const RecordedObject* object : job.objects) names.push_back(object->name);
    for (const RecordedObject* object : job.objects) {
        for (PlanLayer& layer : plan_layers(*object))
            names.push_back(layers.emplace_back(std::move(layer)).part_name(*object));
    }
    ObjectList basins = job.objects;
    std::erase_if(basins, std::not_fn(&RecordedObject::has_bed));
    for (const RecordedObject* object : basins) names.push_back(object->name + ".bed");
    const std::vector<std::string> identifiers = formats::usd_identifiers(names);

    make_parent_folder(job.out);
    formats::UsdaWriter stage(job.out, job.recording.fps(), frames.front(), frames.back());
    std::size_t prim = 0;
    for (const RecordedObject* object : job.objects)
        ObjectPrim(job, *object, frames, coloring.object_color(*object), stage).write(identifiers[prim++]);
    const auto add_still = [&](const formats::FrameMesh& mesh, const Color& color) {
        stage.open("Mesh", identifiers[prim], names[prim]);
        stage.sample(0, mesh_sample(mesh, color).values);
        stage.close();
        ++prim;
    };
    for (const PlanLayer& layer : layers) add_still(layer.mesh(), layer.color);
    for (const RecordedObject* object : basins)
        add_still(bed_mesh(job.recording, *object, frames.front()), color_of(theme::land[0]));
    stage.finish();
}

}  // namespace sim::exports
