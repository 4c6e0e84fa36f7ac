#include <nlohmann/json.hpp>

#include <cmath>
#include <csignal>
#include <fstream>
#include <numeric>

#include "batch/folder/folder_lock.hpp"
#include "formats/core/text.hpp"
#include "formats/output_file.hpp"
#include "formats/run/run_folder.hpp"
#include "program.hpp"

namespace sim::test {
namespace {

const std::string six_runs =
    "sweep scene.json --vary objects.sheet.material=wool,denim --vary gravity.1=lin:-3:-1:3 --frames 4 "
    "--out ";

std::vector<std::string> results_column(const std::filesystem::path& folder, const std::string& name) {
    const formats::TextCells results = formats::SweepFolder(folder).read_results();
    std::vector<std::string> cells;
    for (const std::vector<std::string>& row : results.rows) {
        cells.push_back(row.at(std::ranges::find(results.columns, name) - results.columns.begin()));
    }
    return cells;
}

using Cells = std::vector<std::string>;

}  // namespace

TEST_CASE_METHOD(Program, "a sweep's runs are those of sim run, and its table has their last statistics") {
    REQUIRE(sim(six_runs + "s --dry-run") == 0);
    CHECK_THAT(out, mentions("\n4,denim,-2\n"));
    CHECK_FALSE(exists(at("s")));
    REQUIRE(sim(six_runs + "s --jobs 3") == 0);
    REQUIRE(sim("scene.json --frames 4 --set objects.sheet.material=denim --set gravity.1=-2 --out alone") ==
            0);
    CHECK(differences(at("alone"), at("s/runs/000004")) == no_files);
    CHECK(results_column(at("s"), "gravity.1") == Cells{"-3", "-2", "-1", "-3", "-2", "-1"});
    const formats::Table::Column statistic =
        formats::RunFolder(at("alone")).read_statistics("sheet").columns.at(2);
    CHECK(std::stod(results_column(at("s"), "sheet." + statistic.name).at(4)) == statistic.values.back());
}

TEST_CASE_METHOD(Program, "a sweep varies a rod and a soft body, whose energies follow their moduli") {
    formats::write_file(at("hung.json"), R"({time: {frames: 10}, objects: {
        cord: {type: rod, points: [[1, 0, 0], [1, -0.4, 0]], radius: 0.01, start: pinned, damping: 200, material: {}},
        bar: {type: soft, shape: {type: box, size: [0.1, 0.4, 0.1]}, position: [0, -0.2, 0], element_size: 0.1,
              damping: 200, material: {poisson_ratio: 0}, pins: [{inside: {type: plane, normal: [0, -1, 0]}}]}}})");
    const std::string cord = "objects.cord.material.youngs_modulus=",
                      bar = "objects.bar.material.youngs_modulus=";
    REQUIRE(sim("sweep hung.json --jobs 2 --out s --vary " + cord + "1e6,4e6 --vary " + bar + "1e6,2e6") ==
            0);
    REQUIRE(sim("hung.json --out alone --set " + cord + "4e6 --set " + bar + "1e6") == 0);
    CHECK(differences(at("alone"), at("s/runs/000002")) == no_files);
    const auto check = [&](const std::string& name, int run, double area, double modulus) {
        CHECK(std::stod(results_column(at("s"), name + ".elastic_energy").at(run)) ==
              Approx(9810.0 * 9810 * area * std::pow(0.4, 3) / (6 * modulus)).epsilon(0.01));
    };
    for (int run = 0; run < 4; ++run) {
        check("cord", run, 3.1416e-4, run < 2 ? 1e6 : 4e6);
        check("bar", run, 0.01, run % 2 == 0 ? 1e6 : 2e6);
    }
}

TEST_CASE_METHOD(Program, "shards and a resume make the same folder, and diff compares sweeps") {
    REQUIRE(sim(six_runs + "whole") == 0);
    REQUIRE(sim(six_runs + "parts --shard 1/4") == 0);
    CHECK(formats::SweepFolder(at("parts")).runs() == std::vector{1, 5});
    CHECK(sim("diff parts whole --subset") == 0);
    CHECK(sim("diff parts whole") == 1);
    CHECK(sim("diff whole whole/runs/000000") == 2);
    const auto written = last_write_time(at("parts/runs/000005/manifest.json"));
    CHECK(sim(six_runs + "parts --resume --set seed=2") == 2);
    REQUIRE(sim(six_runs + "parts --resume") == 0);
    CHECK((last_write_time(at("parts/runs/000005/manifest.json")) == written));
    CHECK(differences(at("whole"), at("parts")) == no_files);

    REQUIRE(sim(six_runs + "parts --set objects.sheet.damping=1e-6") == 0);
    CHECK(sim("diff whole parts") == 1);
    CHECK(sim("diff whole parts --atol 'sheet.*=1e-3'") == 0);
}

TEST_CASE_METHOD(Program, "a sweep over seeds sums them up, and leaves no run out") {
    // Somebody with a random delay of up to 1 s leaves, unless the exit is too far.
    formats::write_file(at("walk.json"),
                        R"({time: {fps: 10, frames: 40}, objects: {p: {type: crowd, groups: {all: {
        spawn: {type: list, items: [{position: [0, 0]}]}, delay: {uniform: [0, 1]},
        goal: {type: exit, points: [[1, -1], [2, -1], [2, 1], [1, 1]]}}}}}})");
    const std::string words =
        "sweep walk.json --formats none --vary seed=0..20 --vary objects.p.groups.all.speed=1,0.3 --out s";
    REQUIRE(sim(words) == 0);
    const Cells cells = results_column(at("s"), "p.evacuation_time");
    std::vector<double> times;
    for (std::size_t run = 0; run < cells.size(); run += 2) times.push_back(std::stod(cells[run]));
    std::ranges::sort(times);
    const double mean = std::accumulate(times.begin(), times.end(), 0.0) / 21;
    const double squares = std::inner_product(times.begin(), times.end(), times.begin(), 0.0);

    const std::vector<std::string> lines = formats::split_list(formats::read_file(at("s/summary.csv")), '\n');
    REQUIRE(lines.size() == 4);
    const Cells header = formats::split_list(lines[0], ','), quick = formats::split_list(lines[1], ',');
    const std::size_t first = std::ranges::find(header, "p.evacuation_time.mean") - header.begin();
    CHECK((lines[0].starts_with("objects.p.groups.all.speed,runs,") && lines[2].starts_with("0.3,21,")));
    const std::array wanted{mean, std::sqrt((squares - 21 * mean * mean) / 20), times[0], times[20],
                            times[19]};
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        CHECK(std::stod(quick.at(first + i)) == near(wanted[i], 1e-9));
        CHECK(formats::split_list(lines[2], ',').at(first + i).empty());
    }
}

TEST_CASE_METHOD(Program, "a sampled sweep rounds for whole numbers, and is the same in shards") {
    const std::string words =
        "sweep scene.json --frames 1 --formats none --samples 6 --vary gravity.1=normal:-9:1 "
        "--vary objects.sheet.shape.resolution.0=uniform:3:5 --vary seed=uniform:1:6 --out ";
    REQUIRE(sim(words + "s") == 0);
    const auto sorted = [&](const std::string& name) {
        Cells cells = results_column(at("s"), name);
        std::ranges::sort(cells);
        return cells;
    };
    CHECK(sorted("objects.sheet.shape.resolution.0") == Cells{"3", "3", "4", "4", "5", "5"});
    CHECK(sorted("seed") == Cells{"1", "2", "3", "4", "5", "6"});
    std::string alone = "scene.json --frames 1 --formats none --out alone";
    for (const std::string path : {"gravity.1", "objects.sheet.shape.resolution.0", "seed"})
        alone += " --set " + path + '=' + results_column(at("s"), path).at(4);
    REQUIRE(sim(alone) == 0);
    CHECK(differences(at("alone"), at("s/runs/000004")) == no_files);
    REQUIRE(sim(words + "parts --shard 1/2 --validated") == 0);
    REQUIRE(sim(words + "parts --resume") == 0);
    CHECK(differences(at("s"), at("parts")) == no_files);
}

TEST_CASE_METHOD(Program, "a resumed sweep computes, and times, only what is not whole") {
    const auto timed_runs = [&] {
        return nlohmann::json::parse(out).at("times").at("run").get<std::vector<int>>();
    };
    REQUIRE(sim(six_runs + "s --json") == 0);
    CHECK(timed_runs() == std::vector{0, 1, 2, 3, 4, 5});
    const FolderContents whole = contents_of(at("s"));
    REQUIRE(sim(six_runs + "s --json --resume") == 0);
    CHECK(timed_runs().empty());
    remove(at("s/runs/000001/frames/sheet/sheet_000002.csv"));
    remove(at("s/runs/000002/checkpoint"));
    resize_file(at("s/runs/000004/stats/sheet.csv"), 0);
    REQUIRE(sim(six_runs + "s --json --resume --verbose") == 0);
    CHECK(timed_runs() == std::vector{1, 2, 4});
    CHECK_THAT(err, mentions("run 4 took "));
    CHECK(differences(whole, contents_of(at("s"))) == no_files);
}

TEST_CASE_METHOD(Program, "a finished sweep notices a change of its base or of an asset, and spares them") {
    formats::make_folder(at("lib"));
    const std::string mesh = "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n";
    const auto write_base = [&](const std::string& more) {
        formats::write_file(at("lib/base.json"),
                            "{objects: {c: {type: cloth, shape: {type: mesh, file: 'a.obj'}" + more + "}}}");
    };
    formats::write_file(at("lib/a.obj"), mesh);
    write_base("");
    formats::write_file(at("child.json"), "{extends: 'lib/base.json', time: {frames: 2}}");
    const std::string words = "sweep child.json --vary seed=1,2 --out s --resume";
    REQUIRE(sim(words) == 0);
    write_base(", damping: 1");
    CHECK(sim(words) == 2);
    CHECK_THAT(err, mentions("objects.c.damping was 0 and is 1"));
    write_base(", damping: 0");
    CHECK(sim(words) == 0);
    formats::write_file(at("lib/a.obj"), "# edited\n" + mesh);
    CHECK(sim(words) == 2);
    CHECK_THAT(err, mentions("lib/a.obj has changed"));

    REQUIRE(sim("sweep scene.json --vary seed=1,2 --frames 1 --out s") == 0);
    formats::write_file(at("child.json"), "{extends: 's/runs/000001/resolved.json', seed: 5}");
    for (const char* command :
         {"sweep child.json --vary gravity.1=1,2 --out s", "child.json --out s/runs/000001"}) {
        CHECK(sim(command) == 2);
        CHECK_THAT(err, mentions("is an input"));
    }
}

TEST_CASE_METHOD(Program, "runs that stop at rest say when, and are resumed, compared and drawn") {
    formats::write_file(at("drop.json"), R"({time: {stop_at_rest: true, frames: 900}, output: {every: 1000},
        objects: {floor: {type: collider, shape: plane}, ball: {type: rigid, shape: {type: sphere, radius: 0.1}}}})");
    const std::string words = "sweep drop.json --vary objects.ball.position.1=0.2,5 --vary seed=1,2 --out ";
    REQUIRE(sim(words + "s") == 0);
    const Cells ends = results_column(at("s"), "end_frame");
    CHECK((std::stoi(ends[0]) + 45 < std::stoi(ends[2]) && std::stoi(ends[2]) < 120));
    CHECK(std::stod(results_column(at("s"), "end_time")[0]) == near(std::stoi(ends[0]) / 60.0, 1e-12));
    CHECK(formats::SweepFolder(at("s")).run(2).mesh_frames("ball") == std::vector{0, std::stoi(ends[2])});
    CHECK_THAT(formats::read_file(at("s/summary.csv")), mentions("end_time.mean"));

    // The first part ends while the lower ball lies still, but has not yet done so for long enough.
    REQUIRE(sim(words + "parts --frames 25") == 0);
    for (const char* more : {" --frames 500", "", ""}) REQUIRE(sim(words + "parts --resume" + more) == 0);
    CHECK(differences(at("s"), at("parts")) == no_files);
    CHECK(sim("diff s parts") == 0);
    for (const char* use : {"render s --size 64x48 --out a.png", "render s --out a.html",
                            "export s --out a.npz", "export s/runs/000002 --out a.glb"})
        CHECK(sim(use) == 0);
}

TEST_CASE_METHOD(Program,
                 "if any run of a sweep stops at rest, the statistics of all start with their ends") {
    formats::write_file(
        at("still.json"),
        "{gravity: [0, 0, 0], objects: {a: {type: rigid, shape: {type: sphere, radius: 1}}}}");
    REQUIRE(sim("sweep still.json --vary time.stop_at_rest=false,true --frames 90 --formats none --out s") ==
            0);
    CHECK_THAT(formats::read_file(at("s/results.csv")), mentions(",digest,end_frame,end_time,a."));
    CHECK(results_column(at("s"), "end_frame") == Cells{"90", "31"});
    REQUIRE(sim("sweep still.json --vary time.stop_at_rest=false --frames 9 --formats none --out s") == 0);
    CHECK_THAT(formats::read_file(at("s/results.csv")), mentions(",digest,a."));
}

TEST_CASE_METHOD(Program, "a sweep removes its own summary, and never a user's") {
    const std::string over_seeds = "sweep scene.json --vary seed=1,2 --frames 1 --out s";
    REQUIRE(sim(over_seeds) == 0);
    REQUIRE(sim(over_seeds) == 0);
    REQUIRE(sim(six_runs + "s") == 0);
    CHECK_FALSE(exists(at("s/summary.csv")));
    formats::write_file(at("s/summary.csv"), "mine");
    REQUIRE(sim(six_runs + "s") == 0);
    CHECK(sim(over_seeds) == 2);
    CHECK(formats::read_file(at("s/summary.csv")) == "mine");

    remove(at("s/summary.csv"));
    REQUIRE(sim(over_seeds) == 0);
    formats::append_to_file(at("s/summary.csv"), "a note\n");
    CHECK(sim(over_seeds) == 2);
    CHECK(sim(over_seeds + " --resume") == 0);
    CHECK(formats::read_file(at("s/summary.csv.kept")).ends_with("a note\n"));
}

TEST_CASE_METHOD(Program, "a sweep replaces an earlier one, and never a user's table") {
    REQUIRE(sim(six_runs + "s") == 0);
    const std::string smaller = "sweep scene.json --vary seed=1,2 --frames 1 --out ";
    CHECK(sim(smaller + "s --resume") == 2);
    CHECK(sim("scene.json --out s") == 2);
    formats::make_folder(at("s/runs/000009"));
    formats::write_file(at("s/runs/000009/.sim.lock"), "");  // all that a killed sweep may leave of a run
    REQUIRE(sim(smaller + "s") == 0);
    REQUIRE(sim(smaller + "fresh") == 0);
    CHECK(differences(at("fresh"), at("s")) == no_files);
    formats::write_file(at("s/results.csv"), "my,own\n");
    CHECK(sim(smaller + "s") == 2);
}

TEST_CASE_METHOD(Program, "a sweep replaces nothing that a user has changed, in any of its runs") {
    const std::string name =
        GENERATE("results.csv", "runs/000001/stats/sheet.csv", "runs/000005/frames/sheet/sheet_000002.obj");
    REQUIRE(sim(six_runs + "s") == 0);
    formats::append_to_file(at("s/" + name), "6,a note\n");
    const FolderContents before = contents_of(at("s"));
    CHECK(sim(six_runs + "s") == 2);
    CHECK_THAT(err, mentions(name));
    CHECK(sim(six_runs + "s --shard 1/2") == 2);
    CHECK(differences(before, contents_of(at("s"))) == no_files);
    CHECK(sim(six_runs + "s --resume") == 0);
    CHECK(formats::read_file(at("s/" + name + ".kept")) == before.at(name));
}

TEST_CASE_METHOD(Program, "a sweep leaves a user's files where it has no run, and among Slurm's logs") {
    REQUIRE(sim(six_runs + "s") == 0);
    formats::make_folder(at("s/slurm-logs"));
    formats::write_file(at("s/slurm-logs/0.log"), "sim sweep: task 0 of job 5\n");
    formats::write_file(at("s/slurm-logs/1.log"), "mine");
    formats::write_file(at("s/runs/000005/frames/sheet/sheet_000002.obj"), "mine");
    REQUIRE(sim("sweep scene.json --vary seed=1,2 --frames 1 --out s") == 0);
    CHECK_FALSE(exists(at("s/slurm-logs/0.log")));
    CHECK(formats::read_file(at("s/slurm-logs/1.log")) == "mine");
    CHECK(contents_of(at("s/runs/000005")) ==
          FolderContents{{"frames/", ""}, {"frames/sheet/", ""}, {"frames/sheet/sheet_000002.obj", "mine"}});
}

TEST_CASE_METHOD(Program, "a sweep never replaces what any of its runs reads") {
    REQUIRE(sim(six_runs + "s") == 0);
    const FolderContents before = contents_of(at("s"));
    const std::string mesh =
        R"(sweep scene.json --set 'objects.floor.shape={"type": "mesh"}' --vary objects.floor.shape.file=)";
    const std::string words =
        GENERATE_COPY(mesh + "s/runs/000000/frames/sheet/sheet_000004.obj",
                      mesh + "s/runs/000005/frames/sheet/sheet_000004.obj",
                      mesh + "s/runs/000001/frames/sheet/sheet_000004.obj --vary seed=1,2 --shard 1/2",
                      std::string("sweep s/runs/000003/resolved.json --vary seed=1,2"),
                      std::string("sweep scene.json --table s/results.csv"));
    CHECK(sim(words + " --out s") == 2);
    CHECK_THAT(err, mentions("is an input"));
    CHECK(differences(before, contents_of(at("s"))) == no_files);
}

TEST_CASE_METHOD(Program, "two sweeps in which no run got anywhere leave nothing to compare") {
    const std::string wild =
        "sweep scene.json --set time.preroll_frames=9 --frames 2 --vary gravity.1=-1e30,";
    for (const char* rest : {"-1e29 --out a", "-1e29 --out b"}) REQUIRE(sim(wild + rest) == 1);
    CHECK(sim("diff a b") == 2);
    CHECK_THAT(err, mentions("nothing to compare"));
    for (const char* rest : {"-1 --out a", "-1 --out b"}) REQUIRE(sim(wild + rest) == 1);
    CHECK(sim("diff a b") == 0);
    CHECK_THAT(err, mentions("vouch for nothing: 1"));
}

TEST_CASE_METHOD(Program, "a run that diverges is a row, and the others go on") {
    CHECK(sim("sweep scene.json --vary gravity.1=-1,-1e30,-2 --frames 5 --jobs 1 --out s --quiet") == 1);
    CHECK(results_column(at("s"), "status") == Cells{"complete", "diverged", "complete"});
    CHECK_THAT(err, mentions("run 1 (gravity.1=-1e+30)"));
}

TEST_CASE_METHOD(Program, "a resumed sweep mends the runs that a power cut has damaged") {
    REQUIRE(sim(six_runs + "whole") == 0);
    REQUIRE(sim(six_runs + "s") == 0);
    resize_file(at("s/runs/000001/manifest.json"), 0);
    resize_file(at("s/runs/000002/frames/sheet/sheet_000003.csv"), 50);
    resize_file(at("s/runs/000003/manifest.json"), 150);
    resize_file(at("s/results.csv"), GENERATE(0, 400));
    CHECK(sim(six_runs + "s --resume") == 0);
    CHECK(differences(at("whole"), at("s")) == no_files);
}

TEST_CASE_METHOD(Program, "a sweep says first that its runs together will not fit on the disk") {
    REQUIRE(sim(six_runs + "s --dry-run") == 0);
    CHECK(err.empty());
    REQUIRE(sim(R"(sweep scene.json --vary seed=1..100 --frames 999999 --out s --dry-run --quiet )"
                R"(--set 'objects.rain={"type": "particles", "rate": 1e7, "lifetime": 0.1}')") == 0);
    CHECK_THAT(err, mentions("s will not fit"));
}

#ifdef __linux__
// The address sanitizer needs far more address space than the limit leaves, and skips what is tagged slow.
TEST_CASE_METHOD(Program, "a run whose scene does not fit in memory is a row, and the others go on",
                 "[slow]") {
    CHECK(sim("sweep scene.json --vary 'objects.sheet.shape.resolution=[[3,3],[3900,3900],[4,4]]' --frames 2 "
              "--jobs 1 --threads 1 --out s",
              "ulimit -v 300000") == 1);
    CHECK(results_column(at("s"), "status") == Cells{"complete", "failed", "complete"});
    CHECK_THAT(err, mentions("out of memory"));

    const std::string failing =
        "sweep scene.json --set 'objects.sheet.shape.resolution=[3900,3900]' --vary seed=1,2 --jobs 1 "
        "--threads 1 --out ";
    for (const char* folder : {"a", "b"}) REQUIRE(sim(failing + folder, "ulimit -v 300000") == 1);
    CHECK(sim("diff a b") == 2);

    const auto earlier = contents_of(at("s"));
    for (const char* folder : {"s", "s --shard 0/2"}) {
        CHECK(sim(failing + folder, "ulimit -v 300000") == 1);
        CHECK_THAT(err, mentions("keeps its earlier sweep"));
        CHECK((contents_of(at("s")) == earlier));
    }
}

// The limit kills a process as a lack of memory would. Placing so many bodies takes far longer than it
// allows.
TEST_CASE_METHOD(Program, "a scene that gets its process killed while it is validated is a row too",
                 "[slow]") {
    formats::write_file(at("heap.json"), R"({objects: {heap: {type: rigid, shape: {type: sphere, radius: 0.1},
        spawn: {type: sphere, radius: 100, count: 1}}}})");
    const std::string sweep =
        "sweep heap.json --vary objects.heap.spawn.count=1,5000000,2 --frames 1 --jobs 1 --quiet --out s";
    CHECK(sim(sweep + " --dry-run", "ulimit -t 1") == 1);
    CHECK(sim(sweep, "ulimit -t 1") == 1);
    CHECK(results_column(at("s"), "status") == Cells{"complete", "failed", "complete"});
    CHECK_THAT(err, mentions("run 1 (objects.heap.spawn.count=5000000) failed: its process crashed: killed"));
}
#endif

TEST_CASE_METHOD(Program, "a sweep that ends while it clears another is resumed") {
    const std::string other = "sweep scene.json --vary seed=1,2,3 --frames 2 --out ";
    REQUIRE(sim(other + "whole") == 0);
    REQUIRE(sim(six_runs + "s") == 0);
    {
        // The clearing ends at a run that someone else holds.
        const batch::FolderLock lock(at("s/runs/000001"));
        REQUIRE(sim(other + "s") == 2);
        REQUIRE_FALSE(exists(at("s/runs/000000")));
    }
    CHECK(sim(other + "s --resume") == 0);
    CHECK(differences(at("whole"), at("s")) == no_files);
    CHECK(sim(six_runs + "s --resume") == 2);
}

TEST_CASE_METHOD(Program, "a sweep that is stopped says what is missing, and has one writer until then") {
    start("sweep scene.json --vary time.frames=2,900000,2 --formats none --jobs 1 --out s",
          "s/runs/000001/resolved.json");
    CHECK(sim(six_runs + "s") == 2);
    CHECK(stop(SIGTERM) == 143);
    CHECK(results_column(at("s"), "status") == Cells{"complete", "interrupted", "missing"});
}

TEST_CASE_METHOD(Program, "a sweep that is stopped while it builds its scenes keeps the earlier sweep") {
    REQUIRE(sim(six_runs + "s") == 0);
    const FolderContents before = contents_of(at("s"));
    formats::write_file(at("heap.json"), R"({objects: {heap: {type: rigid, shape: {type: sphere, radius: 0.1},
        spawn: {type: sphere, radius: 100, count: 5000000}}}})");
    start("sweep heap.json --vary seed=1..99 --jobs 1 --out s", "s/.sim.lock");
    CHECK(stop(SIGTERM) == 143);
    CHECK(err == "stopped before any run began\n");
    CHECK(differences(before, contents_of(at("s"))) == no_files);
}

#ifdef __linux__
TEST_CASE_METHOD(Program, "a run whose process dies is a row, and the others go on") {
    start("sweep scene.json --vary time.frames=900000,2 --formats none --jobs 1 --out s",
          "s/runs/000000/resolved.json");
    const std::string sweep = std::to_string(started());
    pid_t worker = 0;
    std::ifstream("/proc/" + sweep + "/task/" + sweep + "/children") >> worker;
    if (worker <= 0) {
        WARN("skipped: this kernel does not list a process's children");
        return;
    }
    kill(worker, SIGKILL);
    CHECK(stop(0) == 1);
    CHECK_THAT(err, mentions("crashed"));
    CHECK(results_column(at("s"), "status") == Cells{"failed", "complete"});
    CHECK(formats::RunFolder(at("s/runs/000000")).read_manifest().status == formats::RunStatus::failed);
}
#endif

TEST_CASE_METHOD(Program, "a sweep replaces its table after the runs were deleted, but not a copy of one") {
    REQUIRE(sim(six_runs + "s") == 0);
    const FolderContents whole = contents_of(at("s"));
    remove_all(at("s/runs"));
    CHECK(sim(six_runs + "s" + GENERATE("", " --resume")) == 0);
    CHECK(differences(whole, contents_of(at("s"))) == no_files);
    formats::make_folder(at("copy"));
    copy(at("s/results.csv"), at("copy"));
    CHECK(sim(six_runs + "copy") == 2);
}

}  // namespace sim::test
