#include "sample_run.hpp"

#include <png.h>

#include "export/export.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"
#include "formats/run/frame_csv.hpp"
#include "formats/run/frame_obj.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/functions.hpp"
#include "recording/recording.hpp"

namespace sim::test {
namespace {

using formats::FrameMesh;
using formats::Table;
using recording::Form;

/// Copies of a mesh, placed by `pose_of(copy)`.
FrameMesh copies_of(const Mesh& mesh, std::size_t count, const std::function<Pose(int)>& pose_of) {
    FrameMesh all;
    Faces faces;
    for (std::size_t copy = 0; copy < count; ++copy) {
        const auto first = std::uint32_t(all.vertices.size());
        for (const auto& [a, b, c] : mesh.triangles)
            faces.triangles.push_back({first + a, first + b, first + c});
        for (const Vec3& vertex : mesh.vertices) all.vertices.push_back(pose_of(int(copy)).to_world(vertex));
    }
    all.faces = std::make_shared<const Faces>(std::move(faces));
    return all;
}

/// With a row for each vertex.
SampleObject with_vertex_table(SampleObject object) {
    object.table = [mesh = object.mesh](int frame) {
        const std::vector<Vec3> vertices = mesh(frame).vertices;
        Table table;
        table.add_vectors("", vertices.size(), [&](std::size_t row) { return vertices[row]; });
        table.add_vectors("v", vertices.size(), [&](std::size_t row) {
            return Vec3{0, 3, 4} * vertices[row].x;
        });
        return table;
    };
    return object;
}

std::string face_lines_of(const FrameMesh& mesh) {
    if (mesh.vertices_in_strand > 0)
        return formats::format_obj_strands(mesh.vertices.size(), mesh.vertices_in_strand);
    return mesh.faces ? formats::format_obj_faces(*mesh.faces) : "";
}

}  // namespace

SampleObject sample_ground() {
    return with_vertex_table({"ground", {.still = true, .scenery = true, .endless = true}, [](int) {
                                  return copies_of(tessellate({Plane{}}), 1, [](int) { return Pose{}; });
                              }});
}

Pose cube_pose(int cube, int frame) {
    const double time = frame / sample_fps;
    return {{time, 0.5, 1.5 * cube}, from_axis_angle({0, 1, 0}, 2 * time)};
}

SampleObject sample_cubes(int count) {
    const auto mesh = [=](int frame) {
        const Mesh cube = tessellate({Box{{0.5, 0.5, 0.5}}, {{0.25, 0.25, 0.25}}});
        return copies_of(cube, count, [&](int copy) { return cube_pose(copy, frame); });
    };
    const auto table = [=](int frame) {
        Table rows;
        rows.add_poses(count, [&](std::size_t row) { return cube_pose(int(row), frame); });
        const Vec3 spin{0, 2, 0}, arm = rotate(cube_pose(0, frame).rotation, Vec3{0.25, 0.25, 0.25});
        rows.add_vectors("v", count, [&](std::size_t) { return Vec3{1, 0, 0} + cross(spin, arm); });
        rows.add_vectors("w", count, [&](std::size_t) { return spin; });
        return rows;
    };
    return {"cubes", {.form = Form::posed}, mesh, table};
}

SampleObject sample_sheet(std::uint32_t side) {
    return with_vertex_table({"sheet", {}, [=](int frame) {
                                  FrameMesh mesh = copies_of(tessellate({Grid{{1, 1}, {side, side}}}), 1,
                                                             [](int) { return Pose{}; });
                                  mesh.vertices.emplace_back();
                                  for (Vec3& vertex : mesh.vertices)
                                      vertex.y = 1 + 0.2 * math::sin(4 * vertex.x + frame);
                                  return mesh;
                              }});
}

SampleObject sample_sparks() {
    return with_vertex_table({"sparks", {.form = Form::points}, [](int frame) {
                                  FrameMesh mesh;
                                  for (int i = 0; i < frame; ++i)
                                      mesh.vertices.push_back({0.1 * i, 0.3 * (frame - i), 1});
                                  return mesh;
                              }});
}

SampleObject sample_strands(std::size_t count, std::uint32_t vertices_each, double radius) {
    const auto mesh = [=](int frame) {
        FrameMesh strands{.vertices_in_strand = vertices_each};
        for (std::size_t strand = 0; strand < count; ++strand) {
            for (std::uint32_t vertex = 0; vertex < vertices_each; ++vertex) {
                const double x = vertex / (vertices_each - 1.0);
                strands.vertices.push_back({x, 1 + 0.1 * math::sin(4 * x + frame), 0.1 * double(strand)});
            }
        }
        return strands;
    };
    SampleObject object =
        with_vertex_table({"strands", {.form = Form::strands, .strands = {vertices_each, radius}}, mesh});
    object.table = [motion = object.table](int frame) {
        Table table = motion(frame);
        table.columns.push_back({"tension", table.columns.front().values});
        return table;
    };
    return object;
}

SampleObject sample_walkers(const std::string& other_group) {
    const auto table = [=](int frame) {
        Table rows{.ids = {0, 1, 2}};
        if (frame > 2) rows.ids.erase(rows.ids.begin());
        const std::size_t count = rows.ids.size();
        rows.add("x", count, [&](std::size_t) { return 1 + 0.25 * frame; });
        rows.add("y", count, [&](std::size_t row) { return 1 + double(rows.ids[row]); });
        rows.add("group", count, [&](std::size_t row) { return double(rows.ids[row] % 2); });
        rows.columns.back().labels = {"a", other_group};
        return rows;
    };
    const auto mesh = [=](int frame) {
        const Mesh glyph{{{{0, 1, 2}}}, {{0.3, 0, 0}, {-0.2, 0, -0.2}, {-0.2, 0, 0.2}}};
        const std::vector<Vec3> places = recording::world_vectors(table(frame), "", true);
        return copies_of(glyph, places.size(), [&](int row) { return Pose{places[row]}; });
    };
    const formats::FloorPlan::Level plan{
        "", 0, {{{0, 0}, {6, 0}, {6, 4}, {0, 4}}}, {{{4, 3}, {5, 3}, {5, 3.5}}}, {{{5, 0}, {6, 0}, {6, 1}}}};
    return {"people", {.form = Form::glyphs, .on_floor = true, .floor_plan = {{plan}}}, mesh, table};
}

SampleObject sample_building() {
    const auto table = [](int frame) {
        Table rows;
        rows.add("x", 2, [&](std::size_t row) { return (row == 0 ? 7 : 1) + frame; });
        rows.add("y", 2, [](std::size_t row) { return row == 0 ? 1 : 3; });
        rows.columns.push_back({"group", {0, 1}, {"a", "b"}});
        rows.columns.push_back({"z", {0.375 * (frame + 1), 3}});
        rows.columns.push_back({"level", {0, 1}, {"", "1"}});
        return rows;
    };
    const auto mesh = [=](int frame) {
        const Mesh glyph{{{{0, 1, 2}}}, {{0.4, 0, 0}, {-0.2, 0, -0.2}, {-0.2, 3, 0.2}}};
        const std::vector<Vec3> places = recording::world_vectors(table(frame), "", true);
        return copies_of(glyph, places.size(), [&](int row) { return Pose{places[row]}; });
    };
    const formats::FloorPlan::Polygon room{{0, 0}, {6, 0}, {6, 4}, {0, 4}};
    const formats::FloorPlan plan{
        {{"0", 0, {room}}, {"1", 3, {room}}, {"landing", 1.5, {{{10, 0}, {12, 0}, {12, 4}, {10, 4}}}}},
        {{"lower", 0, 2, {{{6, 0}, {6, 2}}}, {{{10, 0}, {10, 2}}}},
         {"upper", 2, 1, {{{10, 2}, {10, 4}}}, {{{6, 2}, {6, 4}}}}},
        {{"door", 1, {{{5, 0}, {5, 4}}}}},
        {{"heat", 1, 2}}};
    return {"people", {.form = Form::glyphs, .on_floor = true, .floor_plan = plan}, mesh, table};
}

SampleObject sample_pool() {
    const auto mesh = [](int frame) {
        const double depth = 0.25 * frame;
        return copies_of(tessellate({Box{{2, max(depth, 0.25), 1}}}), frame > 0 ? 1 : 0, [&](int) {
            return Pose{{0, depth / 2, 0}};
        });
    };
    const auto table = [](int frame) {
        const std::size_t count = std::size_t{32} * frame;
        const auto place = [](std::size_t row) {
            return Vector3<std::size_t>{row % 8, row / 32, row / 8 % 4}.as<double>() * 0.25 +
                   Vec3{-0.875, 0.125, -0.375};
        };
        Table rows;
        for (std::size_t row = 0; row < count; ++row) rows.ids.push_back(3 * row + frame);
        rows.add_vectors("", count, place);
        rows.add_vectors("v", count, [&](std::size_t row) { return place(row) * 2.0; });
        rows.add("pressure", count, [&](std::size_t row) { return 0.25 * frame - place(row).y; });
        return rows;
    };
    return {"pool", {.form = Form::liquid}, mesh, table};
}

SampleObject sample_beach(std::uint32_t along) {
    constexpr std::uint32_t across = 20;
    const auto table = [=](int frame) {
        const auto place = [=](std::size_t row) {
            const std::size_t line = row / across;
            const double x = 0.1 * (double(row % across) + 0.5);
            return Vec3{x, max(x / 2, 0.51 + 0.01 * frame), 0.1 * (double(line) + 0.5)};
        };
        Table rows;
        rows.add_vectors("", std::size_t{across} * along, place);
        rows.add("depth", rows.row_count(), [&](std::size_t row) { return place(row).y - place(row).x / 2; });
        for (const char* name : {"vx", "vz"})
            rows.add(name, rows.row_count(), [&](std::size_t row) { return place(row).x; });
        return rows;
    };
    const auto mesh = [=](int frame) {
        Faces faces;
        for (std::uint32_t cell = 0; cell < across * (along - 1); ++cell) {
            if (cell % across + 1 < across)
                faces.triangles.insert(faces.triangles.end(), {{cell, cell + across, cell + 1},
                                                               {cell + 1, cell + across, cell + across + 1}});
        }
        return FrameMesh{recording::world_vectors(table(frame), "", false),
                         std::make_shared<const Faces>(std::move(faces))};
    };
    return {"lake", {.form = Form::shallows, .basin = {across, along}}, mesh, table};
}

void write_sample_run(const std::filesystem::path& root, const std::vector<SampleObject>& objects, int last,
                      int every, bool meshes, bool tables) {
    const formats::RunFolder folder(root);
    formats::Manifest manifest{.status = formats::RunStatus::complete, .frames = last, .fps = sample_fps};
    formats::make_folder(folder.statistics_folder());
    for (const SampleObject& object : objects) {
        manifest.objects.push_back({object.name, "sample", object.presentation});
        formats::make_folder(folder.frames_folder(object.name));
        std::string statistics = "frame,time,height\n";
        for (int frame = 0; frame <= last; ++frame) {
            const formats::FrameStamp stamp{frame, frame / sample_fps};
            statistics +=
                formats::statistics_row(std::array{formats::Statistic{"height", frame / 2.0}}, stamp);
            if ((frame % every != 0 && frame != last) || (object.presentation.still && frame > 0)) continue;
            if (tables)
                formats::write_frame_csv(folder.frame_file(object.name, frame, "csv"), object.table(frame),
                                         stamp);
            if (!meshes) continue;
            const FrameMesh mesh = object.mesh(frame);
            formats::write_frame_obj(folder.frame_file(object.name, frame, "obj"), object.name, mesh.vertices,
                                     face_lines_of(mesh));
        }
        formats::write_file(folder.statistics_file(object.name), statistics);
        for (const formats::FloorPlan::Map& map : object.presentation.floor_plan.maps) {
            formats::make_folder(folder.map_file(object.name, map.name).parent_path());
            formats::write_file(folder.map_file(object.name, map.name),
                                "x,y,mean_density,max_density\n1,1,0,4\n3,3,2,0\n");
        }
    }
    formats::write_file(folder.manifest_file(), formats::format_manifest(manifest));
}

std::string Studio::render(const std::string& name, const render::RenderOptions& options) {
    render::render_folder(run(), path() / name, options,
                          [&](const std::string& text) { notices += text + '\n'; });
    return formats::is_present(path() / name) ? formats::read_file(path() / name) : "";
}

std::string Studio::export_as(const std::string& name, const std::vector<std::string>& objects,
                              const std::optional<std::string>& level) {
    exports::export_folder(
        run(), path() / name, objects, [&](const std::string& text) { notices += text + '\n'; }, level);
    return formats::read_file(path() / name);
}

void Studio::write_sweep(const std::string& varied, bool with_frames) const {
    const formats::SweepFolder sweep(run());
    std::string results = "run," + formats::csv_cell(varied) + ",status,digest,cubes.height\n";
    for (int number = 0; number < 3; ++number) {
        const int value = number + 1;
        write_sample_run(sweep.run(number).root(), {sample_cubes()}, value, 1, with_frames, with_frames);
        results += std::to_string(number) + ',' + std::to_string(value) + ",complete,ab," +
                   std::to_string(value * value) + '\n';
    }
    formats::write_file(sweep.results_file(), results + "3,4,failed,,\n");
}

formats::Image decode_png(const std::string& bytes) {
    png_image header{};
    header.version = PNG_IMAGE_VERSION;
    if (png_image_begin_read_from_memory(&header, bytes.data(), bytes.size()) == 0)
        throw std::runtime_error(header.message);
    header.format = PNG_FORMAT_RGB;
    formats::Image image(int(header.width), int(header.height));
    if (png_image_finish_read(&header, nullptr, image.pixels.data(), 0, nullptr) == 0)
        throw std::runtime_error(header.message);
    return image;
}

}  // namespace sim::test
