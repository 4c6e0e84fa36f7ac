#include "recording/recording.hpp"

#include <algorithm>

#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "formats/file.hpp"

namespace sim::recording {
namespace {

/// Far beyond any run, and low enough that squares of lengths stay finite in single precision.
constexpr double farthest_coordinate = 1e18;

}  // namespace

bool is_in_range(const Vec3& point) { return length(point) < farthest_coordinate; }

const formats::Table::Column* find_column(const formats::Table& table, std::string_view name) {
    const auto found = std::ranges::find(table.columns, name, &formats::Table::Column::name);
    return found == table.columns.end() ? nullptr : &*found;
}

std::vector<Vec3> world_vectors(const formats::Table& table, const std::string& prefix, bool on_floor) {
    const auto *x = find_column(table, prefix + "x"), *y = find_column(table, prefix + "y"),
               *z = find_column(table, prefix + "z");
    if (x == nullptr || (y == nullptr && z == nullptr)) return {};
    std::vector<Vec3> vectors(table.row_count());
    for (std::size_t row = 0; row < vectors.size(); ++row) {
        const double second = y == nullptr ? 0 : y->values[row], third = z == nullptr ? 0 : z->values[row];
        vectors[row] = on_floor ? Vec3{x->values[row], third, -second} : Vec3{x->values[row], second, third};
    }
    return vectors;
}

std::vector<Pose> poses_in(const formats::Table& table) {
    const std::vector<Vec3> positions = world_vectors(table, "", false),
                            axes = world_vectors(table, "q", false);
    const formats::Table::Column* cosines = find_column(table, "qw");
    std::vector<Pose> poses(cosines == nullptr ? 0 : min(positions.size(), axes.size()));
    for (std::size_t row = 0; row < poses.size(); ++row)
        poses[row] = {positions[row], {cosines->values[row], axes[row]}};
    return poses;
}

std::size_t find_level(const formats::FloorPlan& plan, const std::string& name) {
    if (!plan.has_named_levels()) throw InputError("--level: the crowd has no levels");
    std::vector<std::string> names;
    for (const formats::FloorPlan::Level& level : plan.levels) {
        if (level.name == name) return names.size();
        names.push_back(level.name);
    }
    throw InputError("--level: the crowd has no level " + formats::excerpt(name) + "; it has " +
                     formats::listed(names));
}

std::vector<Vec3> Figure::world_vertices() const {
    if (poses.empty()) return mesh.vertices;
    std::vector<Vec3> vertices;
    vertices.reserve(poses.size() * mesh.vertices.size());
    for (const Pose& pose : poses) {
        for (const Vec3& vertex : mesh.vertices) vertices.push_back(pose.to_world(vertex));
    }
    return vertices;
}

Recording::Recording(const std::filesystem::path& root) : folder_(root) {
    if (!formats::is_present(folder_.manifest_file()))
        throw InputError(root.string() + ": is not a run folder; name the --out of a run or a sweep");
    const formats::Manifest manifest = folder_.read_manifest();
    status_ = manifest.status;
    fps_ = manifest.fps;
    for (const formats::Manifest::Object& entry : manifest.objects) {
        if (!is_in_range({entry.presentation.strands.radius, 0, 0}))
            throw InputError(folder_.manifest_file().string() + ": has a radius out of range");
        RecordedObject object{entry, folder_.mesh_frames(entry.name), folder_.table_frames(entry.name)};
        if (entry.presentation.has_image) object.image_frames = folder_.image_frames(entry.name);
        object.rest_mesh = find_rest_mesh(object);
        objects_.push_back(std::move(object));
    }
}

void Recording::notify_unless_complete(Notify notify) const {
    if (status_ == formats::RunStatus::complete) return;
    notify(folder_.root().string() + " is not complete; its status is " + std::string(name_of(status_)));
}

std::optional<formats::FrameMesh> Recording::find_rest_mesh(const RecordedObject& object) const {
    if (object.presentation.form != Form::posed || object.mesh_frames.empty() ||
        !std::ranges::includes(object.table_frames, object.mesh_frames))
        return std::nullopt;
    std::vector<Pose> poses;
    const auto first_there = std::ranges::find_if(object.mesh_frames, [&](int frame) {
        poses = poses_in(folder_.read_table(object.name, frame));
        return !poses.empty();
    });
    if (poses.empty()) return std::nullopt;
    formats::FrameMesh mesh = folder_.read_mesh(object.name, *first_there);
    if (!mesh.faces || mesh.vertices.size() % poses.size() != 0) return std::nullopt;

    mesh.vertices.resize(mesh.vertices.size() / poses.size());
    for (Vec3& vertex : mesh.vertices) vertex = poses.front().to_local(vertex);
    Faces faces{{}, mesh.faces->uvs};
    for (std::size_t i = 0; i < mesh.faces->triangles.size(); ++i) {
        if (std::ranges::max(mesh.faces->triangles[i]) >= mesh.vertices.size()) continue;
        faces.triangles.push_back(mesh.faces->triangles[i]);
        if (!mesh.faces->uv_triangles.empty()) faces.uv_triangles.push_back(mesh.faces->uv_triangles[i]);
    }
    mesh.faces = std::make_shared<const Faces>(std::move(faces));
    return mesh;
}

const RecordedObject& Recording::object(const std::string& name, const std::string& flag) const {
    std::vector<std::string> names;
    for (const RecordedObject& object : objects_) {
        if (object.name == name) return object;
        names.push_back(object.name);
    }
    throw InputError(flag + ": the run has no object " + formats::excerpt(name) + "; it has " +
                     formats::listed(names));
}

std::vector<int> Recording::frames(const ObjectList& objects, Files files) const {
    // The kinds are in the order of Files.
    static constexpr struct {
        std::vector<int> RecordedObject::*frames;
        const char *name, *formats;
    } kinds[] = {{&RecordedObject::mesh_frames, "OBJ", "obj,csv"},
                 {&RecordedObject::table_frames, "CSV or npy", "obj,csv"},
                 {&RecordedObject::image_frames, "PNG", "png"}};
    const auto& kind = kinds[static_cast<int>(files)];
    std::optional<std::vector<int>> common;
    for (const RecordedObject* object : objects) {
        const std::vector<int>& own = object->*kind.frames;
        if (own.empty()) {
            throw MissingFrames(folder_.root().string() + ": has no " + kind.name + " frames of \"" +
                                object->name + "\"; run the scene with --formats " + kind.formats);
        }
        if (object->presentation.still) continue;
        if (!common) common = own;
        std::erase_if(*common, [&](int frame) { return !std::ranges::binary_search(own, frame); });
    }
    if (common && common->empty())
        throw InputError(folder_.root().string() +
                         ": has no frame with all of its objects; run it with --resume");
    return common.value_or(std::vector{0});
}

Figure Recording::figure(const RecordedObject& object, int frame) const {
    if (object.presentation.still) frame = 0;
    Figure figure;
    if (object.is_rigid()) figure.poses = poses_in(folder_.read_table(object.name, frame));
    figure.mesh = figure.poses.empty() ? world_mesh(object, frame) : *object.rest_mesh;
    const auto is_sound = [](const Pose& pose) {
        return is_in_range(pose.position) && abs(length(pose.rotation) - 1) < 1e-3;
    };
    if (!std::ranges::all_of(figure.mesh.vertices, is_in_range) ||
        !std::ranges::all_of(figure.poses, is_sound)) {
        throw InputError(folder_.frames_folder(object.name).string() + ": frame " + std::to_string(frame) +
                         " has a position or a rotation out of range");
    }
    return figure;
}

formats::FrameMesh Recording::world_mesh(const RecordedObject& object, int frame) const {
    if (object.presentation.still) frame = 0;
    formats::FrameMesh mesh = folder_.read_mesh(object.name, frame);
    if (!mesh.vertices.empty() && mesh.vertices_in_strand != object.presentation.strands.vertices_each) {
        throw InputError(folder_.frame_file(object.name, frame, "obj").string() +
                         ": does not have the strands that the manifest gives");
    }
    return mesh;
}

std::vector<Vec3> Recording::places(const RecordedObject& object, int frame,
                                    const formats::Table& table) const {
    std::vector<Vec3> places = world_vectors(table, "", object.presentation.on_floor);
    if (places.size() != table.row_count() || !std::ranges::all_of(places, is_in_range)) {
        throw InputError(folder_.frames_folder(object.name).string() + ": frame " + std::to_string(frame) +
                         " has a position that is missing or out of range");
    }
    return places;
}

formats::Table Recording::statistics(const RecordedObject& object) const {
    const bool written = formats::is_present(folder_.statistics_file(object.name));
    return written ? folder_.read_statistics(object.name) : formats::Table{};
}

std::vector<MapCell> Recording::density_map(const RecordedObject& crowd,
                                            const formats::FloorPlan::Map& map) const {
    const formats::Table table = folder_.read_map(crowd.name, map.name);
    std::vector<MapCell> cells;
    for (std::size_t row = 0; row < table.row_count(); ++row) {
        const auto value = [&](int column) { return table.columns[column].values[row]; };
        const Vec2 centre{value(0), value(1)}, half = Vec2{1, 1} * (map.cell_size / 2);
        if (!is_in_range({value(0), value(1), map.cell_size}) || !is_in_range({value(2), value(3), 0}))
            throw InputError(folder_.map_file(crowd.name, map.name).string(), row + 2,
                             "has a number out of range");
        cells.push_back(
            {{centre - half, centre - perpendicular(half), centre + half, centre + perpendicular(half)},
             value(2),
             value(3)});
    }
    return cells;
}

formats::Table Recording::table(const RecordedObject& object, int frame) const {
    return folder_.read_table(object.name, object.presentation.still ? 0 : frame);
}

SweepTable::SweepTable(formats::SweepFolder sweep) : folder(std::move(sweep)) {
    const std::string file = folder.results_file().string();
    if (!formats::is_present(file))
        throw InputError(file + ": is missing; finish the sweep with --resume and without --shard");
    static_cast<formats::TextCells&>(*this) = folder.read_results();
    status_column = std::ranges::find(columns, "status") - columns.begin();
    const auto is_whole = [&](const std::vector<std::string>& row) {
        const double run = row.size() == columns.size() ? formats::exact_number(row[0]).value_or(-1) : -1;
        return run >= 0 && run < 1e9;
    };
    if (status_column == 0 || status_column == columns.size() || rows.empty() ||
        !std::ranges::all_of(rows, is_whole))
        throw InputError(file + ": is not the table of a sweep");
}

std::vector<std::string> SweepTable::cells(std::size_t column) const {
    std::vector<std::string> texts(rows.size());
    std::ranges::transform(rows, texts.begin(),
                           [&](const std::vector<std::string>& row) { return row[column]; });
    return texts;
}

std::optional<std::vector<double>> SweepTable::numbers(std::size_t column) const {
    // These are text, even where they spell a number.
    if (columns[column] == "digest" || columns[column] == "label") return std::nullopt;
    std::vector<double> values;
    for (const std::string& cell : cells(column)) {
        const std::optional<double> number = formats::exact_number(cell.empty() ? "nan" : cell);
        if (!number) return std::nullopt;
        values.push_back(*number);
    }
    return values;
}

std::optional<formats::RunFolder> SweepTable::usable_run(std::size_t row, Notify notify) const {
    formats::RunFolder run = folder.run(int(formats::exact_number(rows[row][0]).value_or(0)));
    // The folder of a missing run may hold one of another scene.
    const std::string& status = rows[row][status_column];
    if (status != "failed" && status != "missing" && formats::is_present(run.manifest_file())) return run;
    notify(run.root().string() + ": failed or is missing, and is left out");
    return std::nullopt;
}

}  // namespace sim::recording
