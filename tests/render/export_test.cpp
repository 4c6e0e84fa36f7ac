#include <minizip/unzip.h>

#include <algorithm>

#include "formats/bytes.hpp"
#include "formats/file.hpp"
#include "formats/run/frame_obj.hpp"
#include "sample_run.hpp"
#include "support/catch.hpp"

using namespace sim;
using namespace sim::test;

namespace {

/// The file of one array in an .npz, or nothing.
std::string npz_entry(const std::filesystem::path& path, const std::string& name) {
    const std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen(path.c_str()), unzClose);
    if (unzLocateFile(archive.get(), (name + ".npy").c_str(), 1) != UNZ_OK) return "";
    std::string bytes(1 << 16, '\0');
    unzOpenCurrentFile(archive.get());
    bytes.resize(unzReadCurrentFile(archive.get(), bytes.data(), bytes.size()));
    REQUIRE(unzCloseCurrentFile(archive.get()) == UNZ_OK);  // checks the CRC
    return bytes;
}

std::string npy_data(const std::string& file) { return file.substr(file.find('\n') + 1); }

/// One array of a .vtu file, decoded.
template <class Value = Vec3>
std::vector<Value> vtu_array(const std::string& text, const std::string& name) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string bytes;
    std::uint32_t bits = 0, count = 0;
    for (std::size_t at = text.find('>', text.find("Name=\"" + name)) + 1;
         digits.find(text[at]) != digits.npos; ++at) {
        bits = bits << 6 | std::uint32_t(digits.find(text[at]));
        if ((count += 6) >= 8) bytes += char(bits >> (count -= 8));
    }
    REQUIRE(values_in<std::uint64_t>(bytes).at(0) == bytes.size() - 8);
    return values_in<Value>(bytes.substr(8));
}

}  // namespace

TEST_CASE("ParaView and PedPy get a building's levels, stairs, doors and maps") {
    Studio studio;
    write_sample_run(studio.run(), {sample_building()}, 1);
    studio.export_as("s.pvd");
    const auto grid = [&](const std::string& name) {
        return formats::read_file(studio.path() / "s_frames" / (name + "_000000.vtu"));
    };
    CHECK(vtu_array<double>(grid("people"), "level\"") == std::vector<double>{-1, -1, -1, 1, 1, 1});
    CHECK_THAT(grid("people"), mentions(R"(Name="level landing" NumberOfTuples="1" format="ascii">2<)"));
    CHECK(vtu_array(grid("plan.people.landing.walkable"), "position").front() == Vec3{10, 1.5, 0});
    CHECK(vtu_array(grid("plan.people.1.doors"), "position").front().y == Approx(3.03));
    const std::vector<Vec3> stairs = vtu_array(grid("plan.people.stairs"), "position");
    for (const Vec3& corner : std::span(stairs).first(4)) CHECK(corner.y == (corner.x - 6) * 0.375);
    CHECK(vtu_array<double>(grid("plan.people.heat.map"), "max_density") ==
          std::vector<double>{4, 4, 4, 4, 0, 0, 0, 0});

    CHECK_THAT(studio.export_as("all.txt"),
               mentions("z/m\n0 0 7 1 0.375\n1 0 1 3 3\n") && mentions("\n# landing.walkable: "));
    CHECK_THAT(studio.notices, mentions("--level"));
    CHECK_THAT(studio.export_as("one.txt", {}, "1"),
               mentions("z/m\n1 0 1 3 3\n1 1 2 3 3\n# level \"1\": 3\n# walkable: "));
    CHECK_THROWS_WITH(studio.export_as("one.pvd", {}, "1"), mentions("--level is for a .txt"));
}

TEST_CASE("base64 gives the test vectors of RFC 4648") {
    CHECK(formats::base64("").empty());
    CHECK(formats::base64("foob") == "Zm9vYg==");
    CHECK(formats::base64("fooba") == "Zm9vYmE=");
    CHECK(formats::base64("foobar") == "Zm9vYmFy");
}

TEST_CASE("a ParaView series has exact positions, and the velocity of each vertex of a spinning body") {
    Studio studio;
    SampleObject cubes = sample_cubes();
    cubes.name = "a&b";
    const Vec3 shift = GENERATE(Vec3{}, Vec3{0.1, 0, 0.2});
    if (shift != Vec3{}) cubes.presentation.center_of_mass = Vec3{0.25, 0.25, 0.25} + shift;
    write_sample_run(studio.run(), {cubes, sample_ground()}, 3);
    const std::string series = studio.export_as("s.pvd");
    CHECK_THAT(series,
               mentions(R"(timestep="0.3" part="0" name="a&amp;b" file="s_frames/a&amp;b_000003.vtu")"));
    CHECK_THAT(series,
               mentions(R"(timestep="0.3" part="1" name="ground" file="s_frames/ground_000000.vtu")"));
    const std::string grid = formats::read_file(studio.path() / "s_frames/a&b_000003.vtu");
    const std::vector<Vec3> positions = vtu_array(grid, "position"), velocities = vtu_array(grid, "velocity");
    REQUIRE(positions == cubes.mesh(3).vertices);
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const Vec3 expected =
            Vec3{1, 0, 0} + cross(Vec3{0, 2, 0}, positions[i] - cube_pose(0, 3).to_world(shift));
        CHECK(distance(velocities.at(i), expected) < 1e-12);
    }
}

TEST_CASE("a crowd's ParaView series has its plan, and numbers its groups alike at every frame") {
    Studio studio;
    write_sample_run(studio.run(), {sample_walkers("b<")}, 3);
    CHECK_THAT(
        studio.export_as("s.pvd"),
        mentions(
            R"(timestep="0.3" part="1" name="plan.people.walkable" file="s_frames/plan.people.walkable_000000.vtu")"));
    const auto grid = [&](const std::string& name) {
        return formats::read_file(studio.path() / "s_frames" / (name + ".vtu"));
    };
    CHECK(vtu_array(grid("plan.people.walkable_000000"), "position") ==
          std::vector<Vec3>{{0, 0, 0}, {6, 0, 0}, {6, 0, -4}, {0, 0, -4}});
    CHECK(vtu_array<double>(grid("people_000000"), "group\"") ==
          std::vector<double>{0, 0, 0, 1, 1, 1, 0, 0, 0});
    CHECK(vtu_array<double>(grid("people_000003"), "group\"") == std::vector<double>{1, 1, 1, 0, 0, 0});
    CHECK_THAT(grid("people_000003"), mentions(R"(Name="group b&lt;" NumberOfTuples="1" format="ascii">1<)"));
}

TEST_CASE("a point cache and its mesh have the same vertices, at evenly spaced frames") {
    Studio studio;
    write_sample_run(studio.run(), {sample_ground(), sample_sheet(), sample_sparks()}, 5, 2);
    CHECK_THROWS_WITH(studio.export_as("a.pc2"), mentions("--object: sheet, sparks"));
    CHECK_THROWS_WITH(studio.export_as("a.pc2", {"sparks"}), mentions("changes at frame 2"));
    CHECK_FALSE(formats::is_present(studio.path() / "a.pc2"));

    const std::string cache = studio.export_as("a.pc2", {"sheet"});
    CHECK(values_in<std::int32_t>(cache)[4] == 25);
    CHECK(values_in<std::int32_t>(cache)[7] == 3);
    CHECK(values_in<Vec3f>(cache.substr(32)).at(2 * 25 + 7) ==
          sample_sheet().mesh(4).vertices[7].as<float>());
    CHECK(formats::parse_frame_obj(formats::read_file(studio.path() / "a_base.obj"), "").vertices.size() ==
          25);
    CHECK_THAT(studio.notices, mentions("frame 5 is left out") && mentions("no face uses"));
}

TEST_CASE(
    "trajectories are numbered without gaps, at the rate that they were written, with plan and groups") {
    Studio studio;
    write_sample_run(studio.run(), {sample_cubes(), sample_walkers("b\n1 1")}, 4, 4);
    CHECK(studio.export_as("a.txt") ==
          "# framerate: 2.5 fps\n# id frame x/m y/m\n0 0 1 1\n1 0 1 2\n2 0 1 3\n1 1 2 2\n2 1 2 3\n"
          "# walkable: GEOMETRYCOLLECTION (POLYGON ((0 0, 6 0, 6 4, 0 4, 0 0)))\n"
          "# exits: GEOMETRYCOLLECTION (POLYGON ((5 0, 6 0, 6 1, 5 0)))\n"
          "# obstacles: GEOMETRYCOLLECTION (POLYGON ((4 3, 5 3, 5 3.5, 4 3)))\n"
          "# group \"a\": 0 2\n# group \"b\\n1 1\": 1\n");
    CHECK_THROWS_WITH(studio.export_as("a.txt", {"cubes"}), mentions("floor plan"));
}

TEST_CASE("a long table of several objects names each, and leaves empty what it lacks") {
    Studio studio;
    write_sample_run(studio.run(), {sample_ground(), sample_walkers(), sample_sparks()}, 1);
    const std::string table = studio.export_as("a.csv");
    CHECK(table.starts_with("frame,time,id,object,x,y,group,z,vx,vy,vz\n0,0,0,people,1,1,a,,,,\n"));
    CHECK(table.ends_with("\n1,0.1,0,sparks,0,0.3,,1,0,0,0\n"));
    CHECK(studio.export_as("a.csv", {"people"}).starts_with("frame,time,id,x,y,group\n"));
}

TEST_CASE("a long table has no object or group as a formula, and arrays have their names as they are") {
    Studio studio;
    SampleObject people = sample_walkers("=1+1");
    people.name = "-all";
    write_sample_run(studio.run(), {people, sample_sparks()}, 0);
    CHECK_THAT(studio.export_as("a.csv"), mentions("\n0,0,1,'-all,1,2,'=1+1,"));
    studio.export_as("a.npz");
    CHECK((values_in<char32_t>(npy_data(npz_entry(studio.path() / "a.npz", "-all/group"))).at(4) == U'='));
}

TEST_CASE("arrays are stacked by frame where the count holds, and laid end to end where it does not") {
    Studio studio;
    write_sample_run(studio.run(), {sample_walkers("ж"), sample_sheet()}, 3);
    CHECK((studio.export_as("a.npz") == studio.export_as("b.npz")));
    const auto entry = [&](const std::string& name) { return npz_entry(studio.path() / "a.npz", name); };
    CHECK_THAT(entry("sheet/vertices"), mentions("(4,26,3"));
    CHECK(values_in<Vec3>(npy_data(entry("sheet/vertices"))).at(3 * 26 + 1) ==
          sample_sheet().mesh(3).vertices[1]);
    CHECK_THAT(entry("sheet/faces"), mentions("(32,3"));
    CHECK(entry("sheet/row_offsets").empty());
    CHECK(values_in<std::int64_t>(npy_data(entry("people/row_offsets"))) ==
          std::vector<std::int64_t>{0, 3, 6, 9, 11});
    CHECK(values_in<std::int64_t>(npy_data(entry("people/face_offsets"))).back() == 11);
    CHECK(values_in<double>(npy_data(entry("people/plan/exits"))) == std::vector<double>{5, 0, 6, 0, 6, 1});
    CHECK(values_in<std::int64_t>(npy_data(entry("people/plan/walkable_offsets"))) ==
          std::vector<std::int64_t>{0, 4});
    CHECK((values_in<char32_t>(npy_data(entry("people/group"))).at(1) == U'ж'));
    CHECK(values_in<double>(npy_data(entry("sheet/stats/height"))) == std::vector{0.0, 0.5, 1.0, 1.5});
}

TEST_CASE("a sweep's arrays hold its results and each run") {
    Studio studio;
    studio.write_sweep("seed");
    studio.export_as("a.npz");
    CHECK(values_in<double>(npy_data(npz_entry(studio.path() / "a.npz", "results/cubes.height"))).at(2) == 9);
    CHECK_THAT(npz_entry(studio.path() / "a.npz", "runs/000002/cubes/x"), mentions("(4,1"));
    CHECK_THROWS_WITH(studio.export_as("a.glb"), mentions("name one run"));
}

TEST_CASE("an export without the frames that it needs names the flag, and leaves no file") {
    Studio studio;
    write_sample_run(studio.run(), {sample_walkers()}, 1, 1, false, false);
    const std::string name = GENERATE("a.glb", "a.usda", "a.pvd", "a.pc2", "a.txt", "a.csv", "a.npz");
    CHECK_THROWS_WITH(studio.export_as(name), mentions("--formats"));
    CHECK_THROWS_WITH(studio.export_as(name, {"peple"}), mentions("it has people"));
    CHECK(std::distance(std::filesystem::directory_iterator(studio.path()), {}) == 1);
}

TEST_CASE("a soft body is shown as its OBJ frames have it, not as its first mesh moved") {
    Studio studio;
    SampleObject cubes = sample_cubes();
    cubes.presentation.soft = true;
    cubes.mesh = [](int frame) {
        formats::FrameMesh mesh = sample_cubes().mesh(frame);
        mesh.vertices.back().y -= 0.1 * frame;
        return mesh;
    };
    write_sample_run(studio.run(), {cubes}, 2);
    const recording::Recording recording(studio.run());
    CHECK(recording.figure(recording.objects().front(), 2).world_vertices() == cubes.mesh(2).vertices);
}

TEST_CASE("a long table has one column of each name") {
    Studio studio;
    SampleObject hits = sample_walkers();
    hits.table = [](int frame) {
        formats::Table table = sample_walkers().table(frame);
        table.columns.back().name = "object";
        return table;
    };
    write_sample_run(studio.run(), {hits, sample_sparks()}, 1);
    CHECK(studio.export_as("a.csv").starts_with("frame,time,id,object,x,y,own_object,z,"));
}

TEST_CASE("an export says that its run is not complete") {
    Studio studio;
    write_sample_run(studio.run(), {sample_sparks()}, 1);
    studio.export_as("a.csv");
    CHECK(studio.notices.empty());
    const formats::RunFolder folder(studio.run());
    formats::Manifest manifest = folder.read_manifest();
    manifest.status = formats::RunStatus::interrupted;
    formats::write_file(folder.manifest_file(), formats::format_manifest(manifest));
    studio.export_as("a.csv");
    CHECK_THAT(studio.notices, mentions("its status is interrupted"));
}

TEST_CASE("the folder of a sweep's missing run is left out, since it holds some other run") {
    Studio studio;
    studio.write_sweep("seed");
    formats::write_file(studio.run() / "results.csv",
                        "run,seed,status,digest\n0,1,complete,ab\n1,2,missing,\n");
    studio.export_as("a.npz");
    CHECK_FALSE(npz_entry(studio.path() / "a.npz", "runs/000000/cubes/x").empty());
    CHECK(npz_entry(studio.path() / "a.npz", "runs/000001/cubes/x").empty());
}

TEST_CASE("strands are lines in ParaView and in a point cache's mesh, and rows of indices in numpy") {
    Studio studio;
    const SampleObject strands = sample_strands(2, 3);
    write_sample_run(studio.run(), {strands}, 2);
    studio.export_as("s.pvd");
    const std::string grid = formats::read_file(studio.path() / "s_frames/strands_000002.vtu");
    CHECK(vtu_array(grid, "position") == strands.mesh(2).vertices);
    CHECK(vtu_array<std::int64_t>(grid, "connectivity") == std::vector<std::int64_t>{0, 1, 1, 2, 3, 4, 4, 5});
    CHECK(vtu_array<std::uint8_t>(grid, "types") == std::vector<std::uint8_t>(4, 3));
    CHECK(vtu_array<double>(grid, "tension") == std::vector<double>{0, 0.5, 1, 0, 0.5, 1});

    CHECK(values_in<Vec3f>(studio.export_as("a.pc2").substr(32)).at(2 * 6 + 4) ==
          strands.mesh(2).vertices[4].as<float>());
    CHECK_THAT(formats::read_file(studio.path() / "a_base.obj"), mentions("\nl 1 2\nl 2 3\nl 4 5\nl 5 6\n"));

    studio.export_as("a.npz");
    const std::string indices = npz_entry(studio.path() / "a.npz", "strands/strands");
    CHECK_THAT(indices, mentions("(2,3,)"));
    CHECK(values_in<std::int64_t>(npy_data(indices)) == std::vector<std::int64_t>{0, 1, 2, 3, 4, 5});
    CHECK(values_in<double>(npy_data(npz_entry(studio.path() / "a.npz", "strands/radius"))) ==
          std::vector{0.02});
}

TEST_CASE("a frame whose strands are not those of the manifest is refused") {
    Studio studio;
    SampleObject strands = sample_strands(2, 3);
    strands.presentation.strands.vertices_each = 4;
    write_sample_run(studio.run(), {strands}, 1);
    CHECK_THROWS_WITH(studio.export_as("a.usda"), mentions("strands_000000.obj: does not have the strands"));
    CHECK_THROWS_WITH(studio.render("a.png"), mentions("does not have the strands"));
}

TEST_CASE("ParaView gets a liquid's surface and particles, and the bed of shallow water") {
    Studio studio;
    const SampleObject pool = sample_pool();
    write_sample_run(studio.run(), {sample_beach(), pool}, 2);
    CHECK_THAT(studio.export_as("s.pvd"),
               mentions(R"(name="pool.particles" file="s_frames/pool.particles_000000.vtu")"));
    const auto grid = [&](const std::string& name) {
        return formats::read_file(studio.path() / "s_frames" / (name + ".vtu"));
    };
    CHECK(vtu_array<double>(grid("pool.particles_000002"), "pressure") ==
          pool.table(2).columns.back().values);
    CHECK(vtu_array<double>(grid("pool.particles_000002"), "id").back() == 3 * 63 + 2);
    const std::vector<Vec3> corners = vtu_array(grid("pool_000002"), "position"),
                            velocities = vtu_array(grid("pool_000002"), "velocity");
    REQUIRE(corners == pool.mesh(2).vertices);
    for (std::size_t i = 0; i < corners.size(); ++i)
        CHECK(velocities.at(i) ==
              clamp(corners[i], Vec3{-0.875, 0.125, -0.375}, Vec3{0.875, 0.375, 0.375}) * 2.0);

    CHECK(vtu_array(grid("lake_000001"), "velocity").front() == Vec3{0.05, 0, 0.05});
    const std::vector<Vec3> bed = vtu_array(grid("lake.bed_000000"), "position");
    CHECK(bed.size() == 200);
    CHECK(std::ranges::all_of(bed, [](const Vec3& point) { return abs(point.y - point.x / 2) < 1e-12; }));
}
