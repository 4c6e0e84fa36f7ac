// A liquid, from a run in every format to what is made of it.
#include <string>

#include "formats/file.hpp"
#include "program.hpp"

namespace sim::test {
namespace {

/// It has no particles at frame 0.
constexpr const char* tap_scene = R"({objects: {tap: {type: liquid, cell_size: 0.025,
    domain: {min: [0, 0, 0], max: [0.2, 0.2, 0.1]},
    sources: [{shape: {type: sphere, radius: 0.04, position: [0.1, 0.15, 0.05]}, rate: 0.004, velocity: [0, -1, 0]}]}}})";

}  // namespace

TEST_CASE_METHOD(Program, "a liquid that starts empty resumes in every format, and joins a .pvd") {
    formats::write_file(at("tap.json"), tap_scene);
    const std::string run = "tap.json --formats obj,csv,npy,vti --every 2 --out ";
    REQUIRE(sim(run + "whole --frames 4") == 0);
    REQUIRE(sim(run + "parts --frames 1") == 0);
    REQUIRE(sim(run + "parts --frames 4 --resume") == 0);
    CHECK(differences(at("whole"), at("parts")) == no_files);
    CHECK(sim("diff whole parts") == 0);

    REQUIRE(sim("export whole --out a.pvd") == 0);
    CHECK_THAT(formats::read_file(at("a.pvd")),
               mentions(R"(name="tap.fields" file="a_frames/tap.fields_000004.vti")"));
    CHECK_THAT(formats::read_file(at("a_frames/tap.fields_000004.vti")), mentions(R"(Name="fraction")"));
}

TEST_CASE_METHOD(Program, "nothing can follow a liquid, or grow on it") {
    formats::write_file(at("tap.json"), tap_scene);
    const std::string other = GENERATE(
        "{type: cloth, shape: {type: grid, size: [1, 1], resolution: [2, 2]}, pins: [{vertices: [0], follow: "
        "{object: tap}}]}",
        "{type: rod, radius: 0.001, grow: {object: tap, count: 3, length: 0.1}}");
    CHECK(sim("check tap.json --set 'objects.other=" + other + "'") == 2);
    CHECK_THAT(err, mentions(".object: ") && mentions("cannot"));
}

}  // namespace sim::test
