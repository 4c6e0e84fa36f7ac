#include <bit>
#include <cmath>

#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"
#include "formats/run/frame_csv.hpp"
#include "formats/run/frame_obj.hpp"
#include "formats/run/npy.hpp"
#include "formats/run/run_folder.hpp"
#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

namespace sim::formats {
namespace {

/// Finite doubles from all over their range.
double scattered_double(std::uint64_t index) {
    const double value = std::bit_cast<double>((index + 1) * 0x9E3779B97F4A7C15);
    return std::isfinite(value) ? value : 0.1;
}

Table awkward_table(std::size_t rows) {
    Table table;
    table.add("x", rows, scattered_double);
    table.add("group", rows, [](std::size_t row) { return static_cast<double>(row % 10); });
    table.columns.back().labels = {"plain", "12",    "nan", "a, \"b\"\nc", "Ünï 日本 𝄞",
                                   "=1+1",  "'=1+1", "-1",  "\t@a,b",      "'tis"};
    table.add("age", rows, [](std::size_t row) { return static_cast<double>(row) / 3; });
    for (std::size_t row = 0; row < rows; ++row) table.ids.push_back(3 * row + 1);
    return table;
}

struct EmptyRun {
    EmptyRun() { make_folder(run.frames_folder("a b")); }
    test::TemporaryFolder temporary;
    RunFolder run{temporary.path()};
};

}  // namespace

TEST_CASE("numbers have the fewest digits that read back") {
    CHECK(number_text(0.1) == "0.1");
    CHECK(number_text(0.1 + 0.2) == "0.30000000000000004");
    CHECK(number_text(100000) == "100000");
    CHECK(number_text(-0.0) == "-0");
    CHECK(number_text(-2.2250738585072014e-308) == "-2.2250738585072014e-308");
    std::size_t wrong = 0;
    for (std::uint64_t index = 0; index < 5000; ++index) {
        wrong += exact_number(number_text(scattered_double(index))) != scattered_double(index);
    }
    CHECK(wrong == 0);
    CHECK_FALSE(exact_number("1.5x"));
}

TEST_CASE_METHOD(EmptyRun, "a table comes back exactly from CSV and from npy") {
    const std::string extension = GENERATE("csv", "npy");
    const Table written = awkward_table(3000);
    (extension == "csv" ? write_frame_csv : write_frame_npy)(run.frame_file("a b", 7, extension), written,
                                                             {7, 0.5});
    const Table read = run.read_table("a b", 7);
    CHECK((read.ids == written.ids));
    REQUIRE(read.columns.size() == written.columns.size());
    for (std::size_t index = 0; index < read.columns.size(); ++index) {
        CHECK(read.columns[index].name == written.columns[index].name);
        CHECK((read.columns[index].values == written.columns[index].values));
        CHECK(read.columns[index].labels == written.columns[index].labels);
    }

    const std::string bytes = read_file(run.frame_file("a b", 7, extension));
    write_file(run.frame_file("a b", 7, extension), bytes.substr(0, bytes.size() - 2));
    CHECK_THROWS_AS(run.read_table("a b", 7), InputError);
}

TEST_CASE_METHOD(EmptyRun, "a table without rows has its header") {
    write_frame_csv(run.frame_file("a b", 0, "csv"), awkward_table(0), {});
    CHECK(read_file(run.frame_file("a b", 0, "csv")) == "frame,time,id,x,group,age\n");
}

TEST_CASE("an npy header is aligned as NumPy wants it") {
    const std::size_t shape[] = {5, 3};
    const std::string header = npy_header("'<f8'", shape);
    CHECK(header.size() % 64 == 0);
    CHECK(static_cast<unsigned char>(header[8]) == header.size() - 10);
    CHECK_THAT(header, test::mentions("{'descr': '<f8', 'fortran_order': False, 'shape': (5,3,), }"));
}

TEST_CASE_METHOD(EmptyRun, "a mesh comes back exactly, with its texture coordinates") {
    const Faces faces{{{0, 1, 2}, {2, 1, 3}}, {{0, 0.25}, {1, 0.1}}, {{0, 1, 1}, {1, 0, 0}}};
    std::vector<Vec3> vertices(4000);
    for (int index = 0; index < 4000; ++index) vertices[index] = {scattered_double(index), index / 7.0, -1};
    write_frame_obj(run.frame_file("a b", 0, "obj"), "a b", vertices, format_obj_faces(faces));
    const FrameMesh read = run.read_mesh("a b", 0);
    CHECK((read.vertices == vertices));
    CHECK(read.faces->triangles == faces.triangles);
    CHECK((read.faces->uvs == faces.uvs));
    CHECK(read.faces->uv_triangles == faces.uv_triangles);
    CHECK_THROWS_WITH(parse_frame_obj("v 0 0 0\nf 1 1 2\n", "a.obj"), test::mentions("a.obj:2"));
    CHECK_THROWS_WITH(parse_frame_obj("v 0 0\n", "a.obj"), test::mentions("a.obj:1"));
}

TEST_CASE("strands are polylines, and other lines are no strands") {
    const std::vector<Vec3> vertices(6);
    const auto in_strand = [&](const std::string& lines) {
        const FrameMesh read = parse_frame_obj(format_frame_obj("a", vertices, lines), "a.obj");
        CHECK((read.vertices == vertices && !read.faces));
        return read.vertices_in_strand;
    };
    CHECK(format_obj_strands(6, 3) == "l 1 2 3\nl 4 5 6\n");
    CHECK(format_obj_segments(6, 3) == "l 1 2\nl 2 3\nl 4 5\nl 5 6\n");
    for (const std::uint32_t each : {2, 3, 6}) CHECK(in_strand(format_obj_strands(6, each)) == each);
    for (const char* lines : {"", "l\n", "l 1 2 3\n", "l 1 2\nl 3 4 5 6\n", "l 1 2 3\nl 4 6 5\n"})
        CHECK(in_strand(lines) == 0);
    CHECK_THROWS_WITH(in_strand("l 1 7\n"), test::mentions("a.obj:8"));
}

TEST_CASE_METHOD(EmptyRun, "only the names that a run writes are frames") {
    for (const char* name :
         {"a b_000010.obj", "a b_000002.csv", "a b_000002.npy", "a b_1000000.csv", "a b_2.obj",
          "a b_000003.txt", "a b_000004.obj.bak", "a_000005.obj", "a b_-00006.obj"}) {
        write_file(run.frames_folder("a b") / name, "");
    }
    CHECK(run.mesh_frames("a b") == std::vector{10});
    CHECK(run.table_frames("a b") == std::vector{2, 1'000'000});
    CHECK(run.frame_files("other").empty());
}

TEST_CASE_METHOD(EmptyRun, "a file that is not finished leaves nothing") {
    OutputFile(run.frames_folder("a b") / "half").write("abc");
    CHECK(is_empty(run.frames_folder("a b")));
    CHECK_THROWS_AS(OutputFile(run.frames_folder("none") / "file"), OutputError);
}

TEST_CASE("no text becomes a formula in a spreadsheet") {
    CHECK(csv_cell("=1+1") == "'=1+1");
    CHECK(csv_cell(" @a") == "' @a");
    CHECK(csv_cell("-a,b") == "\"'-a,b\"");
    CHECK(csv_cell("a=b") == "a=b");
    CHECK(csv_cell("'+a") == "''+a");
    CHECK(csv_cell("'") == "'");
}

TEST_CASE_METHOD(EmptyRun, "names in frames and statistics are no formulas, and numbers keep their sign") {
    write_frame_csv(run.frame_file("a b", 0, "csv"), {{{"name", {0}, {"=1+1"}}, {"+x", {-2}}}}, {});
    CHECK(read_file(run.frame_file("a b", 0, "csv")) == "frame,time,id,name,'+x\n0,0,0,'=1+1,-2\n");

    const std::array statistics{Statistic{"@door_crossings", -1}};
    const std::string text = statistics_header(statistics) + statistics_row(statistics, {});
    CHECK(text == "frame,time,'@door_crossings\n0,0,-1\n");
    make_folder(run.statistics_folder());
    write_file(run.statistics_file("a b"), text);
    CHECK(run.read_statistics("a b").columns.at(2).name == "@door_crossings");
}

TEST_CASE("a manifest comes back whole, and a foreign one is refused") {
    Manifest manifest{"1.2", RunStatus::diverged, "too fast", 12, "abc", 29.97, "def", {{"a.obj", "123"}}};
    manifest.objects.push_back({"people", "crowd", {.form = Presentation::Form::glyphs, .on_floor = true}});
    manifest.objects[0].presentation.floor_plan.levels = {{.exits = {{{0, 0}, {1, 0.1}, {0, 1}}}}};
    const std::string text = format_manifest(manifest);
    const Manifest read = parse_manifest(text, "manifest.json");
    CHECK(format_manifest(read) == text);
    CHECK(read.fps == 29.97);
    CHECK(read.objects.at(0).presentation.floor_plan.levels.at(0).exits.at(0).at(1).y == 0.1);

    CHECK_THROWS_WITH(parse_manifest(R"({"name": "my app"})", "manifest.json"),
                      test::mentions("not the manifest"));
    manifest.objects[0].name = "../up";
    CHECK_THROWS_AS(parse_manifest(format_manifest(manifest), "manifest.json"), InputError);
}

TEST_CASE("a manifest has the cells of shallow water, and the colour of a liquid") {
    Manifest manifest;
    manifest.objects.push_back(
        {"lake",
         "waves",
         {.form = Presentation::Form::shallows, .basin = {40, 1}, .color = Vec3{1, 0.5, 0}}});
    Presentation& written = manifest.objects[0].presentation;
    const Presentation read = parse_manifest(format_manifest(manifest), "").objects.at(0).presentation;
    CHECK((read.form == written.form && read.basin == written.basin && read.color == written.color));
    written.color = Vec3{1, 2, 0};
    CHECK_THROWS_WITH(parse_manifest(format_manifest(manifest), ""), test::mentions("color"));
    written.basin = {0, 3};
    CHECK_THROWS_WITH(parse_manifest(format_manifest(manifest), ""), test::mentions("cells"));
}

TEST_CASE("a manifest has the size of strands, and only for them") {
    Manifest manifest;
    manifest.objects.push_back({"sheet", "cloth"});
    CHECK_THAT(format_manifest(manifest), !test::mentions("radius"));
    manifest.objects[0].presentation = {.form = Presentation::Form::strands, .strands = {31, 4e-5}};
    const Presentation read = parse_manifest(format_manifest(manifest), "").objects.at(0).presentation;
    CHECK(read.form == Presentation::Form::strands);
    CHECK((read.strands.vertices_each == 31 && read.strands.radius == 4e-5));

    manifest.objects[0].presentation.strands = {1, 0.1};
    CHECK_THROWS_WITH(parse_manifest(format_manifest(manifest), ""), test::mentions("vertices_each"));
    manifest.objects[0].presentation.strands = {2, -0.1};
    CHECK_THROWS_WITH(parse_manifest(format_manifest(manifest), ""), test::mentions("radius"));
}

}  // namespace sim::formats
