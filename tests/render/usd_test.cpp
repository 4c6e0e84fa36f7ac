// scripts/check-exports opens these files in USD's own reader.
#include <sstream>

#include "formats/exports/usda.hpp"
#include "formats/file.hpp"
#include "sample_run.hpp"
#include "support/catch.hpp"

namespace sim::test {
namespace {

/// The time samples of an attribute of a prim, each as its numbers.
std::map<double, std::vector<double>> usd_samples(const std::string& stage, const std::string& prim,
                                                  const std::string& attribute) {
    const std::size_t start = stage.find(' ' + attribute + ".timeSamples = {", stage.find('"' + prim + '"'));
    REQUIRE(start != stage.npos);
    std::istringstream lines(stage.substr(start, stage.find('}', start) - start));
    std::map<double, std::vector<double>> samples;
    std::string line;
    for (std::getline(lines, line); std::getline(lines, line) && line.ends_with(',');) {
        std::ranges::replace_if(
            line, [](char letter) { return std::strchr(":[](),", letter) != nullptr; }, ' ');
        std::istringstream numbers(line);
        double time = 0;
        numbers >> time;
        samples[time].assign(std::istream_iterator<double>(numbers), {});
    }
    return samples;
}

TEST_CASE("USD has a mesh with a clear material for a liquid, and one more for a bed") {
    Studio studio;
    write_sample_run(studio.run(), {sample_beach(), sample_pool()}, 2);
    const std::string stage = studio.export_as("a.usda");
    for (const char* part : {"rel material:binding = </sim/pool/material>", "def Mesh \"lake_bed\"",
                             "outputs:surface.connect = </sim/lake/material/shader.outputs:surface>"})
        CHECK_THAT(stage, mentions(part));
    CHECK(usd_samples(stage, "pool", "points").at(0).empty());
    CHECK(usd_samples(stage, "pool", "primvars:normals:indices").at(1).size() == 36);
}

TEST_CASE("USD has instances for bodies, a mesh for a sheet, and points with ids for walkers") {
    Studio studio;
    write_sample_run(studio.run(),
                     {sample_cubes(2), sample_ground(), sample_walkers(), sample_sheet(), sample_sparks()},
                     20);
    const std::string stage = studio.export_as("a.usda");
    for (const char* part :
         {"timeCodesPerSecond = 10\n", "endTimeCode = 20\n", "def PointInstancer \"cubes\"",
          "def Mesh \"ground\"", "def Points \"people\"", "def Mesh \"plan_people_walkable\"",
          "groups = [\"a\", \"b\"]", "0: \"invisible\",\n            1: \"inherited\",\n        }"})
        CHECK_THAT(stage, mentions(part));

    const Pose pose = cube_pose(1, 17);
    CHECK(usd_samples(stage, "cubes", "positions").at(17).at(3) == near(pose.position.x, 1e-6));
    CHECK(usd_samples(stage, "cubes", "orientationsf").at(17).at(4) == near(pose.rotation.w, 1e-6));
    CHECK(usd_samples(stage, "sheet", "points").at(9).at(3 * 7 + 1) ==
          near(sample_sheet().mesh(9).vertices[7].y, 1e-6));
    CHECK(usd_samples(stage, "people", "ids") ==
          std::map<double, std::vector<double>>{{0, {0, 1, 2}}, {3, {1, 2}}});
    CHECK(usd_samples(stage, "sparks", "points").at(5).size() == 15);
    CHECK(studio.export_as("b.usda", {"sheet"}).find("cubes") == std::string::npos);
}

TEST_CASE("USD has linear curves for strands, with their width, and their columns if the run has tables") {
    Studio studio;
    const bool tables = GENERATE(true, false);
    const SampleObject strands = sample_strands(2, 3);
    write_sample_run(studio.run(), {strands}, 2, 1, true, tables);
    const std::string stage = studio.export_as("a.usda");
    for (const char* part : {"def BasisCurves \"strands\"", "uniform token type = \"linear\"",
                             "curveVertexCounts = [3, 3]", "widths = [0.04, 0.04, 0.04, 0.04, 0.04, 0.04]"})
        CHECK_THAT(stage, mentions(part));
    CHECK((stage.find("primvars:tension = [0, 0.5, 1, 0, 0.5, 1]") != stage.npos) == tables);
    CHECK(usd_samples(stage, "strands", "points").at(2).at(3 * 4 + 1) ==
          near(strands.mesh(2).vertices[4].y, 1e-6));
    CHECK(usd_samples(stage, "strands", "extent").at(2).at(3) == near(1.02, 1e-6));
}

TEST_CASE("USD readers are kept from blending one particle into another") {
    Studio studio;
    SampleObject sparks = sample_sparks();
    sparks.table = [](int frame) {
        formats::Table table{.ids = {std::uint64_t(frame)}};
        table.add_vectors("", 1, [&](std::size_t) { return Vec3{double(frame), 0, 0}; });
        return table;
    };
    write_sample_run(studio.run(), {sparks}, 4, 4);
    CHECK(usd_samples(studio.export_as("a.usda"), "sparks", "points") ==
          std::map<double, std::vector<double>>{{0, {0, 0, 0}}, {4 - 1.0 / 64, {0, 0, 0}}, {4, {4, 0, 0}}});
}

TEST_CASE("a body that starts late has an earlier orientation, or USD readers would take half precision") {
    Studio studio;
    SampleObject cubes = sample_cubes();
    cubes.mesh = [](int frame) { return frame == 0 ? formats::FrameMesh{} : sample_cubes().mesh(frame); };
    cubes.table = [](int frame) { return sample_cubes(frame == 0 ? 0 : 1).table(frame); };
    write_sample_run(studio.run(), {cubes}, 2);
    const auto samples = usd_samples(studio.export_as("a.usda"), "cubes", "orientationsf");
    CHECK(samples.begin()->second.size() == 4);
    CHECK(samples.at(0).empty());
}

TEST_CASE("a steady stream has points at each frame, or USD readers would move them on") {
    Studio studio;
    SampleObject sparks = sample_sparks();
    sparks.table = [](int) { return sample_sparks().table(2); };
    write_sample_run(studio.run(), {sparks}, 4);
    CHECK(usd_samples(studio.export_as("a.usda"), "sparks", "points").size() == 5);
}

TEST_CASE("any names become USD identifiers that differ, and stay text") {
    const std::vector<std::string> names{"a-b", "a b", "a_b", "a_b_0", "1st", "é", ""};
    CHECK(formats::usd_identifiers(names) ==
          std::vector<std::string>{"a_b_0_0", "a_b_1", "a_b", "a_b_0", "_1st", "__", "_"});
    CHECK(formats::usd_string("a\"\\\n7é") == R"("a\"\\\0127é")");
}

TEST_CASE("a spool gives back more than it keeps in memory, and leaves no file") {
    const TemporaryFolder folder;
    formats::Spool spool(folder.path() / "a");
    std::string all;
    for (char letter = 'a'; letter <= 'z'; ++letter) {
        all += std::string(100'001, letter);
        spool.write(std::string(100'001, letter));
    }
    CHECK(std::filesystem::is_empty(folder.path()));
    formats::OutputFile file(folder.path() / "a");
    std::move(spool).drain_into(file);
    file.finish();
    CHECK((formats::read_file(folder.path() / "a") == all));
}

}  // namespace
}  // namespace sim::test
