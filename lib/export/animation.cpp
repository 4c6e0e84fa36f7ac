// A run as animated glTF. Posed objects move as nodes, and all others deform through morph targets.
#include <algorithm>

#include "export/crowds.hpp"
#include "export/exporters.hpp"
#include "export/primitives.hpp"
#include "export/tubes.hpp"
#include "export/water.hpp"
#include "formats/core/errors.hpp"
#include "formats/exports/gltf.hpp"
#include "recording/coloring.hpp"
#include "recording/liquid_surface.hpp"
#include "recording/normals.hpp"
#include "recording/output.hpp"
#include "recording/theme.hpp"

namespace sim::exports {
namespace {

/// Vertices keep their order, so each has one normal. A mesh with more than this share of its corners on
/// sharp edges looks better flat.
constexpr double most_sharp_corners = 0.2;
constexpr float sharp_cosine = 0.85F;

/// With its normals, a tube takes 16 times the bytes of a line: about 2 MB a frame for this many vertices.
constexpr std::size_t most_vertices_in_tubes = 10'000;

/// The normals are of unit length, even for a vertex that no triangle uses.
std::vector<Vec3f> vertex_normals(std::span<const Vec3f> vertices, std::span<const Triangle> triangles) {
    std::vector<Vec3f> normals(vertices.size(), Vec3f{0, 1, 0});
    const std::vector<CornerNormals> corners = corner_normals(vertices, triangles, -1);
    for (std::size_t corner = 0; corner < 3 * triangles.size(); ++corner) {
        const Vec3f& normal = corners[corner / 3][corner % 3];
        if (abs(length(normal) - 1) < 1e-4F) normals[triangles[corner / 3][corner % 3]] = normal;
    }
    return normals;
}

bool looks_round(std::span<const Vec3f> vertices, std::span<const Triangle> triangles) {
    const std::vector<Vec3f> normals = vertex_normals(vertices, triangles);
    double sharp = 0;
    for (const auto& [a, b, c] : triangles) {
        const Vec3f facet = normalized(cross(vertices[b] - vertices[a], vertices[c] - vertices[a]));
        for (const std::uint32_t vertex : {a, b, c})
            sharp += double(dot(facet, normals[vertex]) < sharp_cosine);
    }
    return sharp < most_sharp_corners * 3 * double(triangles.size());
}

/// An object at one frame.
struct MeshSample {
    formats::FrameMesh mesh;
    /// A crowd has a material for each person's group, and anything else has one.
    std::vector<std::size_t> piece_materials{0};
    std::vector<std::uint64_t> ids;  ///< of a crowd's people
    std::vector<Vec3f> normals;      ///< of a liquid

    bool can_morph_into(const MeshSample& other) const {
        return mesh.vertices.size() == other.mesh.vertices.size() && ids == other.ids &&
               bool(mesh.faces) == bool(other.mesh.faces) &&
               (!mesh.faces || mesh.faces->triangles == other.mesh.faces->triangles);
    }
};

formats::GltfActor::Shape shape_from(const formats::FrameMesh& mesh, bool with_normals) {
    formats::GltfActor::Shape shape{in_single_precision(mesh.vertices)};
    if (with_normals) shape.normals = vertex_normals(shape.positions, mesh.faces->triangles);
    return shape;
}

formats::GltfActor::Shape shape_from(const MeshSample& sample, bool with_normals) {
    if (sample.normals.empty()) return shape_from(sample.mesh, with_normals);
    return {in_single_precision(sample.mesh.vertices), sample.normals};
}

/// Gives the vertices at the walls their copies.
MeshSample liquid_sample(formats::FrameMesh mesh) {
    LiquidNormals shading(in_single_precision(mesh.vertices), mesh.faces->triangles);
    for (std::size_t copy = mesh.vertices.size(); copy < shading.sources.size(); ++copy)
        mesh.vertices.push_back(mesh.vertices[shading.sources[copy]]);
    mesh.faces = std::make_shared<const Faces>(Faces{std::move(shading.triangles)});
    return {.mesh = std::move(mesh), .normals = std::move(shading.normals)};
}

formats::GltfActor bed_actor(const Recording& recording, const RecordedObject& object, int frame) {
    const MeshSample sample{bed_mesh(recording, object, frame)};
    const formats::GltfMaterial material{"land", color_of(theme::land[0])};
    return {.name = object.name + ".bed",
            .primitives = gltf_primitives(sample.mesh, {&material, 1}, sample.piece_materials),
            .shapes = {shape_from(sample.mesh, sample.mesh.faces != nullptr)}};
}

formats::GltfActor plan_actor(const RecordedObject& crowd, const PlanLayer& layer) {
    const MeshSample sample{layer.mesh()};
    const formats::GltfMaterial material{"plan." + layer.name, layer.color};
    return {.name = layer.part_name(crowd),
            .primitives = gltf_primitives(sample.mesh, {&material, 1}, sample.piece_materials),
            .shapes = {shape_from(sample.mesh, false)}};
}

/// Makes the actors of one object.
class ObjectAnimation {
public:
    ObjectAnimation(const ExportJob& job, const RecordedObject& object, std::span<const int> frames,
                    const Color& color)
        : recording_(job.recording),
          object_(object),
          frames_(frames.first(object.presentation.still ? 1 : frames.size())),
          groups_(group_names(job, object, frames_)) {
        for (std::size_t number = 0; number < groups_.size(); ++number)
            materials_.push_back({groups_[number], groups_.size() == 1 ? color : series_color(number)});
        if (groups_.empty())
            materials_.push_back({is_clear(object) ? object.name : "", color, is_clear(object)});
    }

    /// None unless it is rigid, with as many copies at every frame from its coming to its going.
    std::optional<formats::GltfActor> posed() const {
        if (!object_.is_rigid()) return std::nullopt;
        formats::GltfActor actor = actor_of({object_.rest_mesh.value()}, 0);
        for (std::size_t time = 0; time < frames_.size(); ++time) {
            const std::vector<Pose> poses = recording_.figure(object_, frames_[time]).poses;
            if (poses.empty()) {
                if (!actor.copies.empty() && !actor.vanishes) actor.vanishes = halfway_to(time);
                continue;
            }
            if (actor.copies.empty()) {
                for (const Pose& pose : poses) actor.copies.emplace_back(time, pose);
                if (time > 0) actor.appears = halfway_to(time);
            }
            if (actor.vanishes || poses.size() != actor.copies.size()) return std::nullopt;
            for (std::size_t copy = 0; copy < poses.size(); ++copy) actor.copies[copy].push_back(poses[copy]);
        }
        for (std::vector<Pose>& poses : actor.copies) poses.resize(frames_.size(), Pose(poses.back()));
        return actor;
    }

    /// A glTF mesh cannot change its triangles, so a tear, a birth or an exit starts a new actor.
    std::vector<formats::GltfActor> deforming() const {
        std::vector<formats::GltfActor> actors;
        MeshSample before;
        TubeMaker tubes(object_.presentation.strands.radius);
        for (std::size_t time = 0; time < frames_.size(); ++time) {
            MeshSample now = read(frames_[time]);
            if (now.mesh.vertices_in_strand > 0 && now.mesh.vertices.size() <= most_vertices_in_tubes)
                now.mesh = tubes.around(now.mesh);
            const bool goes_on = before.can_morph_into(now);
            if (!goes_on && !before.mesh.vertices.empty()) actors.back().vanishes = halfway_to(time);
            if (!goes_on && !now.mesh.vertices.empty()) {
                actors.push_back(actor_of(now, time));
                if (time > 0) actors.back().appears = halfway_to(time);
            } else if (!now.mesh.vertices.empty()) {
                if (actors.back().shapes.size() > formats::most_morph_targets)
                    actors.push_back(successor_of(actors.back()));
                std::vector<formats::GltfActor::Shape>& shapes = actors.back().shapes;
                shapes.push_back(shape_from(now, !shapes.front().normals.empty()));
            }
            before = std::move(now);
        }
        for (formats::GltfActor& actor : actors) {
            if (actor.appears || actor.vanishes)
                actor.name += "@" + std::to_string(frames_[actor.first_time]);
        }
        return actors;
    }

private:
    float seconds(std::size_t time) const { return float(recording_.time(frames_[time])); }

    /// An actor comes and goes between frames, so that a player whose clock rounds otherwise still agrees.
    float halfway_to(std::size_t time) const { return (seconds(time - 1) + seconds(time)) / 2; }

    MeshSample read(int frame) const {
        MeshSample sample{shown_mesh(recording_, object_, frame)};
        if (object_.presentation.form == Form::liquid && sample.mesh.faces)
            return liquid_sample(std::move(sample.mesh));
        if (groups_.empty() || sample.mesh.vertices.empty()) return sample;
        formats::Table table = recording_.table(object_, frame);
        sample.piece_materials = group_numbers(object_, table, groups_);
        sample.ids = std::move(table.ids);
        if (sample.piece_materials.empty() ||
            sample.mesh.vertices.size() % sample.piece_materials.size() != 0) {
            throw InputError(recording_.folder().frames_folder(object_.name).string() + ": frame " +
                             std::to_string(frame) + " does not have a row for each person");
        }
        return sample;
    }

    formats::GltfActor actor_of(const MeshSample& sample, std::size_t time) const {
        const formats::FrameMesh& mesh = sample.mesh;
        const Form form = object_.presentation.form;
        const bool is_round = mesh.faces && form != Form::glyphs &&
                              (form == Form::strands || object_.presentation.is_wet() ||
                               looks_round(in_single_precision(mesh.vertices), mesh.faces->triangles));
        return {.name = object_.name,
                .primitives = gltf_primitives(mesh, materials_, sample.piece_materials),
                .first_time = time,
                .shapes = {shape_from(sample, is_round)}};
    }

    /// Takes over from an actor that has all the morph targets it may. It starts from that one's last shape,
    /// at that shape's time, so the motion has no jump.
    formats::GltfActor successor_of(formats::GltfActor& full) const {
        const std::size_t time = full.first_time + full.shapes.size() - 1;
        full.vanishes = seconds(time);
        return {.name = full.name,
                .primitives = full.primitives,
                .first_time = time,
                .shapes = {full.shapes.back()},
                .appears = full.vanishes};
    }

    const Recording& recording_;
    const RecordedObject& object_;
    std::span<const int> frames_;
    std::vector<std::string> groups_;
    std::vector<formats::GltfMaterial> materials_;
};

}  // namespace

void export_gltf(const ExportJob& job) {
    const std::vector<int> frames = job.recording.frames(job.objects, Files::meshes);
    Coloring coloring;
    coloring.observe(job.recording);

    std::vector<formats::GltfActor> actors;
    for (const RecordedObject* object : job.objects) {
        const ObjectAnimation animation(job, *object, frames, coloring.object_color(*object));
        if (std::optional<formats::GltfActor> posed = animation.posed()) {
            if (!posed->copies.empty()) actors.push_back(std::move(*posed));
            continue;
        }
        const formats::Presentation& presentation = object->presentation;
        if (presentation.form == Form::posed && !presentation.soft && !presentation.still &&
            frames.size() > 1 && !std::ranges::includes(object->table_frames, frames))
            job.notify('"' + object->name +
                       "\" is written as morph targets; --formats obj,csv would give it node animation");
        std::vector<formats::GltfActor> deforming = animation.deforming();
        if (!deforming.empty() && !deforming.front().primitives.front().lines.empty())
            job.notify(
                '"' + object->name +
                "\" has too many vertices for tubes, and is written as lines; .usda keeps their width");
        std::ranges::move(deforming, std::back_inserter(actors));
    }
    for (const RecordedObject* object : job.objects) {
        for (const PlanLayer& layer : plan_layers(*object)) actors.push_back(plan_actor(*object, layer));
        if (object->has_bed()) actors.push_back(bed_actor(job.recording, *object, frames.front()));
    }
    if (actors.empty())
        throw InputError(job.recording.folder().root().string() + ": has no vertex in any frame");

    std::vector<float> times(frames.size());
    std::ranges::transform(frames, times.begin(),
                           [&](int frame) { return float(job.recording.time(frame)); });
    write_output(job.out, formats::format_glb(actors, times));
}

}  // namespace sim::exports
