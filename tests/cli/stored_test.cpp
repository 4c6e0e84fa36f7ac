// Nothing here compares a stored number with a computed one, so a change of a solver leaves it true.
#include "stored.hpp"

#include "formats/json.hpp"
#include "formats/run/run_folder.hpp"

namespace sim::test {

TEST_CASE_METHOD(Stored, "stored folders open whole") {
    const formats::RunFolder run(at("run"));
    const formats::Manifest manifest = run.read_manifest();
    CHECK(manifest.sim_version == "0.1.0");
    CHECK(manifest.status == formats::RunStatus::complete);
    CHECK(manifest.assets.size() == 3);
    REQUIRE(manifest.objects.size() == 9);
    for (const formats::Manifest::Object& object : manifest.objects) {
        INFO(object.name);
        CHECK(run.read_statistics(object.name).row_count() == 5);
        for (const int frame : run.table_frames(object.name))
            CHECK_NOTHROW(run.read_table(object.name, frame));
        for (const int frame : run.mesh_frames(object.name)) CHECK_NOTHROW(run.read_mesh(object.name, frame));
    }
    CHECK(run.image_frames("picture") == std::vector{0, 2, 4});
    CHECK(run.read_mesh("sheet", 4).vertices.at(0).y == 2);
    CHECK(formats::RunFolder(at("interrupted")).read_manifest().frames == 3);
    CHECK(formats::SweepFolder(at("sweep")).read_results().rows.at(1).at(1) == "0.5");
    CHECK(sim("check sweep/runs/000001/resolved.json") == 0);
}

TEST_CASE_METHOD(Stored, "stored folders are compared") {
    for (const std::string folder : {"run", "interrupted", "sweep"}) {
        copy(at(folder), at("copy of " + folder), std::filesystem::copy_options::recursive);
        CHECK(sim("diff " + folder + " 'copy of " + folder + "'") == 0);
    }
    CHECK(sim("diff sweep/runs/000000 sweep/runs/000001") == 1);
    CHECK_THAT(out, mentions("box.vy"));
    // Every file, column and row that was stored is still written.
    REQUIRE(sim("sweep scenes/drop.json --vary objects.box.restitution=0,0.5 --out new") == 0);
    CHECK(sim("diff sweep new --subset --atol 1e9") == 0);
}

TEST_CASE_METHOD(Stored, "stored folders are drawn and exported") {
    const auto [words, file, part] = GENERATE(table<std::string, std::string, std::string>({
        {"render run --size 64x48", "a.png", "PNG"},
        {"render run --size 64x48", "a.gif", "GIF89a"},
        {"render run", "a.html", "wedge"},
        {"render interrupted --size 64x48", "a.png", "PNG"},
        {"render sweep --size 64x48", "a.png", "PNG"},
        {"render sweep", "a.html", "restitution"},
        {"export run", "a.pvd", "sheet_000004.vtu"},
        {"export run --object sheet", "a.pc2", "POINTCACHE2"},
        {"export run", "a.bvh", "Frames: 3"},
        {"export run", "a.txt", "framerate"},
        {"export run --object sheet", "a.csv", "frame"},
        {"export run", "a.npz", "birds"},
        {"export interrupted", "a.npz", "box"},
        {"export sweep", "a.npz", "box"},
    }));
    INFO(words << ' ' << file);
    REQUIRE(sim(words + " --out " + file) == 0);
    CHECK(formats::read_file(at(file)).find(part) != std::string::npos);
    for (const char* folder : {"run", "interrupted", "sweep"})
        CHECK(differences(original / folder, at(folder)) == no_files);
}

TEST_CASE_METHOD(Stored, "a stored folder that is resumed or replaced keeps nothing of its version") {
    const auto [folder, words] = GENERATE(table<std::string, std::string>({
        {"run", "scenes/mixed.json"},
        {"run", "scenes/mixed.json --frames 7"},
        {"interrupted", "scenes/drop.json --set time.steps_per_frame=20000 --every 2 --frames 4"},
        {"sweep", "sweep scenes/drop.json --vary objects.box.restitution=0,0.5"},
    }));
    const bool resumes = GENERATE(false, true);
    INFO(words << (resumes ? " --resume" : ""));
    REQUIRE(sim(words + " --out fresh") == 0);
    REQUIRE(sim(words + " --out " + folder + (resumes ? " --resume" : "")) == 0);
    if (resumes) CHECK_THAT(err, mentions("it is a run of sim 0.1.0"));
    CHECK(differences(at("fresh"), at(folder)) == no_files);
}

}  // namespace sim::test
