#include "batch/folder/earlier_run.hpp"
#include "formats/core/errors.hpp"
#include "formats/output_file.hpp"
#include "formats/run/run_folder.hpp"
#include "runs.hpp"

namespace sim::test {

TEST_CASE_METHOD(Runs, "a run that is stopped at any frame resumes to the same bytes") {
    scene.every = "3";
    run("whole", 8);
    const int stop = GENERATE(0, 1, 3, 7);
    monitor.stop_at = stop;
    CHECK(run("out", 8).manifest.status == formats::RunStatus::interrupted);
    CHECK(resume("out", 8).first_frame == stop + 1);
    CHECK(differences(at("whole"), at("out")) == no_files);
}

TEST_CASE_METHOD(Runs, "strands are written in the formats asked for, and resume to the same bytes") {
    formats::write_file(scene.file, R"({"objects": {"r": {"type": "rod", "points": [[0, 1, 0], [1, 1, 0]],
        "segments": 4, "radius": 0.01, "start": "clamped"}}})");
    scene.formats = GENERATE("obj", "csv", "obj,npy");
    run("whole", 4);
    monitor.stop_at = 2;
    run("out", 4);
    CHECK(resume("out", 4).first_frame == 3);
    CHECK(differences(at("whole"), at("out")) == no_files);

    const formats::RunFolder folder(at("out"));
    CHECK(folder.read_manifest().objects.at(0).presentation.strands.vertices_each == 5);
    if (scene.formats != "csv") CHECK(folder.read_mesh("r", 4).vertices_in_strand == 5);
    if (scene.formats != "obj") CHECK(folder.read_table("r", 4).row_count() == 5);
}

TEST_CASE_METHOD(Runs, "a run that fails goes on from its last checkpoint, or from the start") {
    run("whole", 8);
    options.checkpoint_seconds = GENERATE(0, 1e9);
    options.threads = 3;
    monitor.crash_at = 5;
    CHECK_THROWS_WITH(run("out", 8), "a crash");
    CHECK(formats::RunFolder(at("out")).read_manifest().status == formats::RunStatus::failed);
    CHECK(resume("out", 8).first_frame == (options.checkpoint_seconds == 0 ? 5 : 0));
    CHECK(differences(at("whole"), at("out")) == no_files);
}

TEST_CASE_METHOD(Runs, "a run is marked as failed even where no new manifest can be made") {
    struct Blocker : StoppingMonitor {
        void progress(std::size_t /*done*/, std::size_t /*total*/, const char* /*unit*/) override {
            formats::make_folder(in_the_way);
        }
        std::filesystem::path in_the_way;
    } blocker;
    blocker.in_the_way = formats::temporary_name(at("out/manifest.json"));
    run("whole", 3);
    options.out = at("out");
    scene::Assets assets;
    CHECK_THROWS_AS(batch::run(scene.source(), assets, options, blocker), OutputError);
    CHECK(formats::RunFolder(at("out")).read_manifest().status == formats::RunStatus::failed);
    remove(blocker.in_the_way);
    resume("out", 3);
    CHECK(differences(at("whole"), at("out")) == no_files);
}

TEST_CASE_METHOD(Runs, "what a killed run wrote after its checkpoint is dropped") {
    run("whole", 6);
    run("longer", 9);
    monitor.stop_at = 4;
    run("out", 20);
    formats::Manifest manifest = formats::RunFolder(at("out")).read_manifest();
    manifest.status = formats::RunStatus::running;
    formats::write_file(at("out/manifest.json"), format_manifest(manifest));
    resize_file(at("out/checksums.sim"), 200);
    formats::append_to_file(at("out/stats/sheet.csv"), "5,0.08,1,2,3\n6,0.");
    copy(at("longer/frames/sheet/sheet_000009.csv"), at("out/frames/sheet"));
    formats::write_file(at("out/frames/sheet/.sheet_000010.obj.tmp"), "half");
    formats::write_file(at("out/.sim.lock"), "");
    CHECK(resume("out", 6).first_frame == 5);
    CHECK(differences(at("whole"), at("out")) == no_files);
}

TEST_CASE_METHOD(Runs, "a run that ends while it clears another scene's run is resumed") {
    run("out", 3);
    scene.assignments = {"gravity.1=-1"};
    run("whole", 3);
    const std::string name =
        GENERATE("checkpoint", "checksums.sim", "stats/sheet.csv", "frames/sheet/sheet_000002.obj");
    scene::Assets assets;
    scene::World world(scene.source(), assets);
    const batch::RunIdentity next = batch::identify(world);
    batch::EarlierRun earlier(formats::RunFolder(at("out")), &next);
    earlier.examine();
    // A folder that is not empty cannot be removed, so the clearing ends where this file stood.
    rename(at("out/" + name), at("aside"));
    formats::make_folder(at("out/" + name + "/x"));
    CHECK_THROWS_AS(earlier.remove(), OutputError);
    remove_all(at("out/" + name));
    rename(at("aside"), at("out/" + name));
    resume("out", 3);
    CHECK(differences(at("whole"), at("out")) == no_files);
}

TEST_CASE_METHOD(Runs, "a finished run is made longer, and then left alone") {
    scene.every = GENERATE("4", "last");
    run("whole", 10);
    CHECK(resume("out", 6).first_frame == 0);
    CHECK(resume("out", 10).first_frame == 7);
    CHECK(differences(at("whole"), at("out")) == no_files);
    const auto written = last_write_time(at("out/manifest.json"));
    CHECK(resume("out", 10).step_seconds == 0);
    CHECK((last_write_time(at("out/manifest.json")) == written));
}

TEST_CASE_METHOD(Runs, "damage before the checkpoint is noticed, and the run is computed again") {
    run("whole", 6);
    run("out", 4);
    const auto flip_a_bit = [&](const std::string& name) {
        std::string bytes = formats::read_file(at(name));
        bytes[bytes.size() - 3] ^= 1;
        formats::write_file(at(name), bytes);
    };
    SECTION("a bit of the checkpoint") { flip_a_bit("out/checkpoint"); }
    SECTION("a short checkpoint") { resize_file(at("out/checkpoint"), 20); }
    SECTION("a missing frame") { remove(at("out/frames/sheet/sheet_000002.csv")); }
    SECTION("an empty frame") { resize_file(at("out/frames/sheet/sheet_000003.obj"), 0); }
    SECTION("half a frame") { resize_file(at("out/frames/sheet/sheet_000003.obj"), 100); }
    SECTION("half the statistics") { resize_file(at("out/stats/sheet.csv"), 150); }
    SECTION("another scene's checkpoint") {
        scene.assignments = {"gravity.1=-1"};
        run("other", 4);
        scene.assignments.clear();
        rename(at("other/checkpoint"), at("out/checkpoint"));
    }
    SECTION("another version") {
        formats::Manifest manifest = formats::RunFolder(at("out")).read_manifest();
        manifest.sim_version = "0.0.1";
        formats::write_file(at("out/manifest.json"), format_manifest(manifest));
    }
    CHECK(resume("out", 6).first_frame == 0);
    CHECK_THAT(notices, mentions("computed again"));
    CHECK(differences(at("whole"), at("out")) == no_files);
}

TEST_CASE_METHOD(Runs, "a run that had ended is mended if a power cut took part of any file") {
    scene.every = "4";
    scene.assignments = {GENERATE("gravity.1=-1", "gravity.1=-1e30")};
    run("whole", 6);
    const bool leaves_zeros = GENERATE(false, true);
    for (const auto& [name, bytes] : contents_of(at("whole"))) {
        if (name.ends_with('/')) continue;
        INFO(name);
        remove_all(at("out"));
        copy(at("whole"), at("out"), std::filesystem::copy_options::recursive);
        formats::write_file(at("out/" + name), std::string(leaves_zeros ? bytes.size() : 0, '\0'));
        resume("out", 6);
        CHECK(differences(at("whole"), at("out")) == no_files);
    }
}

TEST_CASE_METHOD(Runs, "a resume computes a changed file again, and keeps what was there") {
    const std::string name = GENERATE("stats/sheet.csv", "frames/sheet/sheet_000004.csv",
                                      "frames/floor/floor_000000.obj", "resolved.json");
    run("whole", 6);
    run("out", 4);
    formats::write_file(at("out/" + name + ".kept"), "kept before");
    std::string edited = formats::read_file(at("out/" + name));
    edited[edited.size() - 3] ^= 1;
    formats::write_file(at("out/" + name), edited);
    resume("out", 6);
    CHECK_THAT(notices, mentions(name + " was not as sim wrote it"));
    CHECK(differences(at("whole"), at("out")) == std::vector{name + ".kept", name + ".kept2"});
    CHECK(formats::read_file(at("out/" + name + ".kept2")) == edited);
}

TEST_CASE_METHOD(Runs, "a manifest that is cut anywhere bars neither a resume nor another run") {
    run("whole", 6);
    run("part", 4);
    const auto size = static_cast<int>(file_size(at("part/manifest.json")));
    for (const int cut : {1, 20, size / 2, size - 3}) {
        for (const bool resumes : {true, false}) {
            remove_all(at("out"));
            copy(at("part"), at("out"), std::filesystem::copy_options::recursive);
            resize_file(at("out/manifest.json"), cut);
            scene.assignments = {"seed=3"};
            CHECK_THROWS_WITH(resume("out", 6), mentions("seed was 0 and is 3"));
            scene.assignments.clear();
            options.resume = resumes;
            CHECK(run("out", 6).first_frame == (resumes ? 5 : 0));
            CHECK(differences(at("whole"), at("out")) == no_files);
        }
    }
}

TEST_CASE_METHOD(Runs, "a stop in the pre-roll is heard after one step, and the resume goes on from there") {
    struct Impatient : batch::Monitor {
        bool wants_stop() override { return true; }
    } impatient;
    scene.file = std::filesystem::path(SIM_SOURCE_DIR) / "tests/stored/version-1/scenes/mixed.json";
    scene.assignments = {"time.preroll_frames=3", "time.steps_per_frame=2"};
    run("whole", 2);
    options = {.out = at("out"), .resume = true};
    scene::Assets assets;
    for (int step = 1; step < 6; ++step) {
        const formats::Manifest manifest = batch::run(scene.source(), assets, options, impatient).manifest;
        CHECK(manifest.status == formats::RunStatus::interrupted);
        CHECK(manifest.frames == -1);
    }
    CHECK(batch::run(scene.source(), assets, options, impatient).manifest.frames == 0);
    CHECK(resume("out", 2).first_frame == 1);
    CHECK(differences(at("whole"), at("out")) == no_files);
}

TEST_CASE_METHOD(Runs, "a run that was stopped at what is now its last frame gets that frame's files") {
    scene.every = "last";
    run("whole", 3);
    monitor.stop_at = 3;
    run("out", 9);
    resume("out", 3);
    CHECK(differences(at("whole"), at("out")) == no_files);
}

TEST_CASE_METHOD(Runs, "a resume leaves a backup of hard links as it was") {
    using std::filesystem::copy_options;
    run("out", 4);
    copy(at("out"), at("backup"), copy_options::recursive | copy_options::create_hard_links);
    const FolderContents before = contents_of(at("backup"));
    CHECK(resume("out", 6).first_frame == 5);
    CHECK(differences(before, contents_of(at("backup"))) == no_files);
}

TEST_CASE_METHOD(Runs, "resuming anything else is refused with the reason, and changes nothing") {
    const std::string triangle = "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 3 2\n";
    formats::write_file(at("a.obj"), triangle);
    scene.assignments = {R"(objects.floor.shape={"type": "mesh", "file": "a.obj"})"};
    run("out", 4);
    formats::write_file(at("out/.sim.lock"), "");
    const FolderContents before = contents_of(at("out"));
    SECTION("a value") {
        scene.assignments.emplace_back("seed=9");
        CHECK_THROWS_WITH(resume("out", 4), mentions("seed was 0 and is 9"));
    }
    SECTION("an output flag") {
        scene.every = "2";
        CHECK_THROWS_WITH(resume("out", 4), mentions("output.every"));
    }
    SECTION("an asset") {
        formats::write_file(at("a.obj"), "# edited\n" + triangle);
        CHECK_THROWS_WITH(resume("out", 4), mentions("a.obj has changed"));
    }
    SECTION("fewer frames") { CHECK_THROWS_WITH(resume("out", 3), mentions("reached frame 4")); }
    CHECK(differences(before, contents_of(at("out"))) == no_files);
}

}  // namespace sim::test
