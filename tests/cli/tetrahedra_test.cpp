// The frame format vtu, from a run to its export.
#include <filesystem>
#include <string>

#include "formats/file.hpp"
#include "program.hpp"

namespace sim::test {

TEST_CASE_METHOD(Program, "only a solid gets VTU frames, which resume and join a .pvd") {
    formats::write_file(at("solid.json"), R"({objects: {floor: {type: collider, shape: plane},
        sheet: {type: cloth, shape: {type: grid, size: [1, 1], resolution: [2, 2]}, position: [0, 2, 0]},
        jelly: {type: soft, shape: {type: box, size: [0.2, 0.2, 0.2]}, position: [0, 0.1, 0], element_size: 0.2}}})");
    const std::string run = "solid.json --formats obj,vtu --out ";
    REQUIRE(sim(run + "whole --frames 4") == 0);
    int count = 0;
    for (const auto& [name, bytes] : contents_of(at("whole"))) {
        if (!name.ends_with(".vtu")) continue;
        ++count;
        CHECK_THAT(name, mentions("jelly_"));
        // One cell of the lattice: a node at each of 3³ places, and six tetrahedra.
        CHECK_THAT(bytes, mentions(R"(NumberOfPoints="27" NumberOfCells="6")"));
    }
    CHECK(count == 5);

    REQUIRE(sim(run + "parts --frames 2") == 0);
    REQUIRE(sim(run + "parts --frames 4 --resume") == 0);
    CHECK(differences(at("whole"), at("parts")) == no_files);

    REQUIRE(sim("export whole --out a.pvd") == 0);
    const std::string series = formats::read_file(at("a.pvd"));
    CHECK_THAT(series, mentions(R"(name="jelly.tetrahedra" file="a_frames/jelly.tetrahedra_000004.vtu")"));
    CHECK_THAT(series, !mentions("sheet.tetrahedra"));
    CHECK(std::filesystem::exists(at("a_frames/jelly.tetrahedra_000004.vtu")));
}

}  // namespace sim::test
