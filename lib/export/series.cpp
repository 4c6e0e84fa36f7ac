// A run as a ParaView series: a grid for each object and frame, with the frame's columns at its vertices.
#include <algorithm>
#include <functional>

#include "export/crowds.hpp"
#include "export/exporters.hpp"
#include "export/water.hpp"
#include "formats/exports/vtk.hpp"
#include "formats/file.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/mass.hpp"
#include "kernels/parallel/parallel.hpp"
#include "recording/liquid_surface.hpp"
#include "recording/output.hpp"
#include "recording/recording.hpp"

namespace sim::exports {
namespace {

/// The table gives the velocity of a body's centre of mass, so that centre is needed for a vertex's.
Vec3 center_of_rest_mesh(const RecordedObject& object) {
    if (object.presentation.center_of_mass) return *object.presentation.center_of_mass;
    if (!object.rest_mesh || object.presentation.scenery) return {};
    const auto mesh =
        std::make_shared<const Mesh>(Mesh{*object.rest_mesh->faces, object.rest_mesh->vertices});
    std::vector<std::string> repairs;  // the run has already told of them
    try {
        return mass_properties({MeshShape{mesh}}, repairs).center;
    } catch (const InvalidSetting&) {
        return {};  // a mesh without a volume turns about its origin
    }
}

/// Whether the column is already told by the positions and velocities of the vertices.
bool is_motion_column(std::string_view name) {
    constexpr std::array<std::string_view, 10> names{"x", "y", "z", "vx", "vy", "vz", "qw", "qx", "qy", "qz"};
    return std::ranges::count(names, name) > 0;
}

std::vector<formats::PointField> point_fields(const RecordedObject& object, const formats::Table& table,
                                              std::span<const Vec3> vertices, const Vec3& local_center,
                                              std::span<const std::string> groups) {
    const std::size_t rows = table.row_count();
    if (rows == 0 ? !vertices.empty() : vertices.size() % rows != 0) return {};
    std::vector<formats::PointField> fields;
    const auto row_of = [&](std::size_t vertex) { return vertex / (vertices.size() / rows); };
    if (find_column(table, "vx") != nullptr) {
        const std::vector<Vec3> velocities = world_vectors(table, "v", object.presentation.on_floor);
        const std::vector<Vec3> spins = world_vectors(table, "w", false);
        const std::vector<Pose> poses = poses_in(table);
        formats::PointField& field = fields.emplace_back(formats::PointField{"velocity", 3});
        for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
            const std::size_t row = row_of(vertex);
            Vec3 velocity = velocities.at(row);
            if (!spins.empty() && !poses.empty())
                velocity += cross(spins[row], vertices[vertex] - poses[row].to_world(local_center));
            field.values.insert(field.values.end(), {velocity.x, velocity.y, velocity.z});
        }
    }
    const auto add_field = [&](const std::string& name, const auto& value_of_row) {
        std::vector<double> values(vertices.size());
        for (std::size_t vertex = 0; vertex < values.size(); ++vertex)
            values[vertex] = value_of_row(row_of(vertex));
        fields.push_back({name, 1, std::move(values)});
    };
    add_field("id", [&](std::size_t row) { return double(table.id(row)); });
    if (!groups.empty()) {
        const std::vector<std::size_t> numbers = group_numbers(object, table, groups);
        add_field("group", [&](std::size_t row) { return double(numbers.at(row)); });
    }
    if (object.presentation.floor_plan.has_named_levels()) {
        const std::vector<int> numbers = level_numbers(object, table);
        if (numbers.size() == rows) add_field("level", [&](std::size_t row) { return double(numbers[row]); });
    }
    for (const formats::Table::Column& column : table.columns) {
        if (column.labels.empty() && column.name != "level" && !is_motion_column(column.name) &&
            (groups.empty() || column.name != "group"))
            add_field(column.name, [&](std::size_t row) { return column.values[row]; });
    }
    return fields;
}

/// An object, or a layer of a floor plan.
struct SeriesPart {
    std::string name;
    bool is_still = false;  ///< one grid serves every frame
    std::function<std::string(int frame)> format_grid;
    std::string extension = "vtu";
};

/// The rows of a liquid's table that lie nearest to the vertices of its surface, one for each.
formats::Table rows_at_surface(const formats::Table& table, std::span<const Vec3> particles,
                               std::span<const Vec3> vertices) {
    if (particles.empty() && !vertices.empty()) return {};
    const std::vector<std::uint32_t> nearest =
        vertices.empty() ? std::vector<std::uint32_t>() : nearest_particles(vertices, particles);
    formats::Table rows;
    for (const std::uint32_t row : nearest) rows.ids.push_back(table.id(row));
    for (const formats::Table::Column& column : table.columns) {
        rows.add(column.name, nearest.size(),
                 [&](std::size_t vertex) { return column.values[nearest[vertex]]; });
        rows.columns.back().labels = column.labels;
    }
    return rows;
}

SeriesPart particle_series(const Recording& recording, const RecordedObject& liquid) {
    return {liquid.name + ".particles", false, [&recording, &liquid](int frame) {
                const formats::Table table = recording.table(liquid, frame);
                const formats::FrameMesh points{recording.places(liquid, frame, table)};
                return formats::format_vtu(points, point_fields(liquid, table, points.vertices, {}, {}));
            }};
}

SeriesPart object_series(const ExportJob& job, const RecordedObject& object, std::span<const int> frames) {
    if (!object.has_tables() && !object.presentation.still)
        job.notify('"' + object.name +
                   "\" gets no velocities; for them, run the scene with --formats obj,csv");
    const Recording& recording = job.recording;
    const Vec3 center = center_of_rest_mesh(object);
    const std::vector<std::string> groups = group_names(job, object, frames);
    const formats::FloorPlan& plan = object.presentation.floor_plan;
    std::vector<formats::LegendEntry> legend;
    legend.reserve(groups.size() + plan.levels.size());
    for (std::size_t i = 0; i < groups.size(); ++i) legend.push_back({"group " + groups[i], i});
    for (std::size_t i = 0; i < plan.levels.size() && plan.has_named_levels(); ++i)
        legend.push_back({"level " + plan.levels[i].name, i});
    return {object.name, object.presentation.still, [&recording, &object, center, groups, legend](int frame) {
                const formats::FrameMesh mesh = recording.world_mesh(object, frame);
                formats::Table table =
                    object.has_tables() ? recording.table(object, frame) : formats::Table{};
                if (object.presentation.form == Form::liquid)
                    table = rows_at_surface(table, recording.places(object, frame, table), mesh.vertices);
                return formats::format_vtu(mesh, point_fields(object, table, mesh.vertices, center, groups),
                                           legend);
            }};
}

/// The object's frames of that extension as they are, if it has one for each of `frames`. They hold
/// `content`.
std::optional<SeriesPart> copied_series(const ExportJob& job, const RecordedObject& object,
                                        std::span<const int> frames, const std::string& content,
                                        const std::string& extension) {
    const auto file_of = [&folder = job.recording.folder(), &object, extension](int frame) {
        return folder.frame_file(object.name, object.presentation.still ? 0 : frame, extension);
    };
    if (!std::ranges::all_of(frames, [&](int frame) { return formats::is_present(file_of(frame)); })) {
        job.notify('"' + object.name + "\" gets no " + content +
                   "; for them, run the scene with --formats obj,csv," + extension);
        return std::nullopt;
    }
    return SeriesPart{object.name + '.' + content, object.presentation.still,
                      [file_of](int frame) { return formats::read_file(file_of(frame)); }, extension};
}

/// A cell has its values at each of its corners.
SeriesPart map_series(const Recording& recording, const RecordedObject& crowd,
                      const formats::FloorPlan::Map& map) {
    const std::vector<MapCell> cells = recording.density_map(crowd, map);
    const PlanLayer layer = map_layer(crowd.presentation.floor_plan, map, cells);
    std::vector<formats::PointField> fields{{"mean_density"}, {"max_density"}};
    for (const MapCell& cell : cells) {
        fields[0].values.insert(fields[0].values.end(), cell.corners.size(), cell.mean_density);
        fields[1].values.insert(fields[1].values.end(), cell.corners.size(), cell.max_density);
    }
    return {layer.part_name(crowd), true,
            [layer, fields](int) { return formats::format_vtu(layer.mesh(), fields); }};
}

std::vector<SeriesPart> series_parts(const ExportJob& job, std::span<const int> frames) {
    std::vector<SeriesPart> parts;
    for (const RecordedObject* object : job.objects) parts.push_back(object_series(job, *object, frames));
    for (const RecordedObject* object : job.objects) {
        const auto add_copies = [&](const std::string& content, const std::string& extension) {
            if (std::optional<SeriesPart> part = copied_series(job, *object, frames, content, extension))
                parts.push_back(std::move(*part));
        };
        if (object->presentation.has_cells) add_copies("tetrahedra", "vtu");
        if (object->presentation.form == Form::liquid && object->has_tables())
            parts.push_back(particle_series(job.recording, *object));
        if (object->presentation.has_fields) add_copies("fields", "vti");
        if (object->has_bed()) {
            parts.push_back({object->name + ".bed", true, [&job, object](int frame) {
                                 return formats::format_vtu(bed_mesh(job.recording, *object, frame));
                             }});
        }
        for (const PlanLayer& layer : plan_layers(*object))
            parts.push_back(
                {layer.part_name(*object), true, [layer](int) { return formats::format_vtu(layer.mesh()); }});
        for (const formats::FloorPlan::Map& map : object->presentation.floor_plan.maps) {
            // A run that has not ended has none yet, and the user has been told that it is not complete.
            if (formats::is_present(job.recording.folder().map_file(object->name, map.name)))
                parts.push_back(map_series(job.recording, *object, map));
        }
    }
    return parts;
}

}  // namespace

void export_series(const ExportJob& job) {
    const Recording& recording = job.recording;
    const std::vector<int> frames = recording.frames(job.objects, Files::meshes);
    const std::vector<SeriesPart> parts = series_parts(job, frames);
    const std::filesystem::path folder = job.out.stem().string() + "_frames";

    std::vector<formats::SeriesEntry> entries;
    std::vector<std::pair<const SeriesPart*, int>> grids;
    std::vector<std::filesystem::path> paths;
    for (const int frame : frames) {
        for (std::size_t number = 0; number < parts.size(); ++number) {
            const SeriesPart& part = parts[number];
            const std::filesystem::path file =
                folder / recording.folder()
                             .frame_file(part.name, part.is_still ? 0 : frame, part.extension)
                             .filename();
            entries.push_back({recording.time(frame), number, part.name, file.generic_string()});
            if (part.is_still && frame != frames.front()) continue;
            grids.emplace_back(&part, frame);
            paths.push_back(job.out.parent_path() / file);
        }
    }
    const SideFiles side_files(recording, std::move(paths), formats::StampSyntax::xml);
    parallel_for(grids.size(), 1,
                 [&](std::size_t i) { side_files.write(i, grids[i].first->format_grid(grids[i].second)); });
    write_output(job.out, formats::format_pvd(entries));
}

}  // namespace sim::exports
