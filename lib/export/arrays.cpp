// A run, or a whole sweep, as NumPy arrays.
#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "export/crowds.hpp"
#include "export/exporters.hpp"
#include "formats/exports/npz.hpp"
#include "recording/output.hpp"

namespace sim::exports {
namespace {

using ArrayShape = formats::NpzWriter::Shape;
using Indices = std::vector<std::int64_t>;

/// Where each frame's items start, once those of all frames are laid end to end.
struct FrameOffsets {
    Indices starts{0};

    void add(std::size_t count) { starts.push_back(starts.back() + std::int64_t(count)); }
    std::size_t frames() const { return starts.size() - 1; }
    bool is_even() const {
        return std::ranges::adjacent_find(starts, [&](auto a, auto b) { return b - a != starts[1]; }) ==
               starts.end();
    }
    /// (frames, items, ...) where every frame has as many, and else (all items, ...).
    ArrayShape shape(const ArrayShape& of_item = {}) const {
        ArrayShape all =
            is_even() ? ArrayShape{frames(), std::size_t(starts[1])} : ArrayShape{std::size_t(starts.back())};
        all.insert(all.end(), of_item.begin(), of_item.end());
        return all;
    }
    void write_if_uneven(formats::NpzWriter& archive, const std::string& name) const {
        if (!is_even()) archive.add(name, starts, {starts.size()});
    }
};

void add_strands(formats::NpzWriter& archive, const std::string& prefix,
                 const formats::Presentation::Strands& strands, std::size_t vertices) {
    Indices indices(vertices);
    std::iota(indices.begin(), indices.end(), 0);
    archive.add(prefix + "strands", indices, {vertices / strands.vertices_each, strands.vertices_each});
    archive.add(prefix + "radius", std::vector{strands.radius}, {1});
}

void add_meshes(formats::NpzWriter& archive, const std::string& prefix, const Recording& recording,
                const RecordedObject& object, std::span<const int> frames) {
    std::vector<double> coordinates;
    std::vector<std::shared_ptr<const Faces>> faces;
    FrameOffsets vertex_offsets, face_offsets;
    for (const int frame : frames) {
        formats::FrameMesh mesh = recording.world_mesh(object, frame);
        for (const Vec3& vertex : mesh.vertices)
            coordinates.insert(coordinates.end(), {vertex.x, vertex.y, vertex.z});
        vertex_offsets.add(mesh.vertices.size());
        if (!mesh.faces) mesh.faces = std::make_shared<const Faces>();
        faces.push_back(!faces.empty() && faces.back()->triangles == mesh.faces->triangles ? faces.back()
                                                                                           : mesh.faces);
        face_offsets.add(mesh.faces->triangles.size());
    }
    archive.add(prefix + "vertices", coordinates, vertex_offsets.shape({3}));
    vertex_offsets.write_if_uneven(archive, prefix + "vertex_offsets");
    if (object.presentation.form == Form::strands)
        add_strands(archive, prefix, object.presentation.strands, std::size_t(vertex_offsets.starts[1]));

    if (faces.front() == faces.back()) {
        faces.resize(1);
    } else {
        archive.add(prefix + "face_offsets", face_offsets.starts, {face_offsets.starts.size()});
    }
    Indices corners;
    for (const std::shared_ptr<const Faces>& of_frame : faces) {
        for (const Triangle& triangle : of_frame->triangles)
            corners.insert(corners.end(), triangle.begin(), triangle.end());
    }
    archive.add(prefix + "faces", corners, {corners.size() / 3, 3});
}

void add_tables(formats::NpzWriter& archive, const std::string& prefix, const Recording& recording,
                const RecordedObject& object, std::span<const int> frames) {
    std::map<std::string, std::vector<double>> numbers;
    std::map<std::string, std::vector<std::string>> texts;
    Indices ids;
    FrameOffsets offsets;
    for (const int frame : frames) {
        const formats::Table table = recording.table(object, frame);
        ids.insert(ids.end(), table.ids.begin(), table.ids.end());
        offsets.add(table.ids.size());
        for (const formats::Table::Column& column : table.columns) {
            if (column.labels.empty()) {
                std::ranges::copy(column.values, std::back_inserter(numbers[column.name]));
                continue;
            }
            for (const double label : column.values)
                texts[column.name].push_back(column.labels[std::size_t(label)]);
        }
    }
    archive.add(prefix + "id", ids, offsets.shape());
    offsets.write_if_uneven(archive, prefix + "row_offsets");
    for (const auto& [name, values] : texts) archive.add(prefix + name, values, offsets.shape());
    for (const auto& [name, values] : numbers) {
        // In a frame without rows, a column of text cannot be told from one of numbers.
        if (!texts.contains(name)) archive.add(prefix + name, values, offsets.shape());
    }
}

void add_plan(formats::NpzWriter& archive, const std::string& prefix, const RecordedObject& object) {
    for (const PlanLayer& layer : plan_layers(object)) {
        std::vector<double> coordinates;
        Indices starts{0};
        for (const formats::FloorPlan::Polygon& polygon : layer.polygons) {
            for (const Vec2& corner : polygon) coordinates.insert(coordinates.end(), {corner.x, corner.y});
            starts.push_back(std::ssize(coordinates) / 2);
        }
        archive.add(prefix + layer.name, coordinates, {coordinates.size() / 2, 2});
        archive.add(prefix + layer.name + "_offsets", starts, {starts.size()});
        if (object.presentation.floor_plan.has_named_levels())
            archive.add(prefix + layer.name + "_heights", layer.heights, {layer.heights.size()});
    }
}

/// The frames that have whichever of meshes and tables the run has written.
std::vector<int> frames_for_arrays(const Recording& recording, ObjectList objects) {
    // Of an image, only the statistics are arrays.
    const auto is_image = [](const RecordedObject* object) { return object->presentation.has_image; };
    if (std::ranges::all_of(objects, is_image)) return recording.frames(objects, Files::images);
    std::erase_if(objects, is_image);
    if (std::ranges::all_of(objects, &RecordedObject::has_tables))
        return recording.frames(objects, Files::tables);
    if (std::ranges::any_of(objects, &RecordedObject::has_mesh))
        std::erase_if(objects, std::not_fn(&RecordedObject::has_mesh));
    return recording.frames(objects, Files::meshes);
}

void add_run(formats::NpzWriter& archive, const std::string& prefix, const Recording& recording,
             const ObjectList& objects) {
    const std::vector<int> frames = frames_for_arrays(recording, objects);
    std::vector<double> times(frames.size());
    std::ranges::transform(frames, times.begin(), [&](int frame) { return recording.time(frame); });
    archive.add(prefix + "frame", Indices(frames.begin(), frames.end()), {frames.size()});
    archive.add(prefix + "time", times, {times.size()});
    for (const RecordedObject* object : objects) {
        const std::string own = prefix + object->name + "/";
        const std::span<const int> own_frames =
            std::span(frames).first(object->presentation.still ? 1 : frames.size());
        if (object->has_mesh() && !object->mesh_frames.empty())
            add_meshes(archive, own, recording, *object, own_frames);
        if (object->has_tables()) add_tables(archive, own, recording, *object, own_frames);
        add_plan(archive, own + "plan/", *object);
        for (const formats::Table::Column& column : recording.statistics(*object).columns)
            archive.add(own + "stats/" + column.name, column.values, {column.values.size()});
    }
}

/// Adds each column as numbers where every cell is one or is empty, and else as text.
void add_results(formats::NpzWriter& archive, const SweepTable& table) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const std::string name = "results/" + table.columns[column];
        if (const std::optional<std::vector<double>> numbers = table.numbers(column)) {
            archive.add(name, *numbers, {numbers->size()});
        } else {
            archive.add(name, table.cells(column), {table.rows.size()});
        }
    }
}

}  // namespace

void export_arrays(const ExportJob& job) {
    // A folder without frames is refused before anything is made.
    frames_for_arrays(job.recording, job.objects);
    make_parent_folder(job.out);
    formats::NpzWriter archive(job.out);
    add_run(archive, "", job.recording, job.objects);
    archive.finish();
}

void export_sweep_arrays(const formats::SweepFolder& folder, const std::filesystem::path& out,
                         const std::vector<std::string>& object_names, Notify notify) {
    const SweepTable table(folder);
    make_parent_folder(out);
    formats::NpzWriter archive(out);
    add_results(archive, table);
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        const std::optional<formats::RunFolder> run = table.usable_run(row, notify);
        if (!run) continue;
        const Recording recording(run->root());
        add_run(archive, "runs/" + run->root().filename().string() + "/", recording,
                named_objects(recording, object_names));
    }
    archive.finish();
}

}  // namespace sim::exports
