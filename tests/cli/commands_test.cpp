#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include <csignal>
#include <fstream>
#include <sstream>

#include "formats/core/json.hpp"
#include "formats/run/run_folder.hpp"
#include "program.hpp"
#include "support/help.hpp"

namespace sim::test {

TEST_CASE_METHOD(Program, "a run prints only what was asked for, and the last flag wins") {
    REQUIRE(sim("scene.json --frames 9 --out a --set seed=1 --set 'gravity=[0,-1,0]' --frames 3 --json "
                "--quiet") == 0);
    CHECK(err.empty());
    const formats::Json summary = formats::parse_json(out, "");
    CHECK(summary.at("frames").get<int>() == 3);
    CHECK(summary.at("digest").get<std::string>() == formats::RunFolder(at("a")).read_manifest().digest);

    REQUIRE(sim("run --set gravity.1=-1 scene.json --set seed=1 --frames=3 -o b --threads 3 --verbose",
                "export SIM_SIMD=baseline") == 0);
    CHECK(out.empty());
    CHECK_THAT(err, mentions("vectors: baseline"));
    CHECK_THAT(err, mentions("stepping sheet"));
    CHECK(differences(at("a"), at("b")) == no_files);
}

TEST_CASE_METHOD(Program, "a mistake is named, exits 2 and makes no folder") {
    const auto [words, named] = GENERATE(table<std::string, std::string>({
        {"scene.json", "--out"},
        {"scene.json --out --resume", "missing before --resume"},
        {"gone.json --out a", "gone.json"},
        {"swep scene.json --out a", "sweep"},
        {"scene.json --out a --frames -1", "--frames -1"},
        {"scene.json --out a --threads 0", "--threads 0"},
        {"scene.json --out a --every 0", "--every 0"},
        {"scene.json --out a --formats obj,cvs", "cvs"},
        {"scene.json --out a --set objects.shet.damping=1", "sheet"},
        {"scene.json --out a --set 'gravity[1]=0'", "after a dot"},
        {"scene.json --out a --set objects.sheet.position.y=0", "numbered from 0"},
        {"scene.json --out a --frame 3", "--frame"},
        {"scene.json --out scene.json", "not a folder"},
        {"sweep scene.json --out a", "--vary"},
        {"sweep scene.json --out a --vary objects.sheet.damping=1,-1", "in run 1"},
        {"sweep scene.json --out a --vary objects.sheet.damping=1,-1 --shard 0/2", "in run 1"},
        {"sweep scene.json --out a --vary seed=1 --sbatch-arg=--time=1", "--executor slurm"},
        {"sweep scene.json --out a --vary seed=0..999 --vary gravity.1=0..1000", "at most 1000000 runs"},
        {"sweep scene.json --out a --vary seed=1 --executor slurm --sbatch-arg=--wait", "--wait"},
        {"diff . a", "no such file"},
    }));
    CHECK(sim(words) == 2);
    CHECK_THAT(err, mentions(named));
    CHECK_FALSE(exists(at("a")));
}

TEST_CASE_METHOD(Program, "an example is written, checked and run without the checkout") {
    REQUIRE(sim("init") == 0);
    CHECK_THAT(out, mentions("cloth "));
    REQUIRE(sim("init cloth mine") == 0);
    REQUIRE(sim("check mine/cloth.json --json") == 0);
    CHECK(formats::parse_json(out, "").at("disk_bytes").get<double>() > 0);
    REQUIRE(sim("check scene.json") == 0);
    CHECK_THAT(out, mentions("sheet: cloth"));
    REQUIRE(sim("schema") == 0);
    CHECK(formats::parse_json(out, "").contains("properties"));
    CHECK(sim("-V") == 0);
    CHECK(sim("help") == 0);
    REQUIRE(sim("help sweep") == 0);
    CHECK_THAT(out, mentions("Examples:"));
    CHECK(sim("--version", "export SIM_SIMD=wide") == 2);
}

TEST_CASE_METHOD(Program, "the help of each flag stands alone") {
    REQUIRE(sim("manual") == 0);
    std::istringstream page(out);
    int flags = 0;
    for (std::string line, flag, help; std::getline(page, line);) {
        if (line != ".TP" || !std::getline(std::getline(page, flag), help)) continue;
        INFO(flag << ": " << help);
        CHECK(stands_alone(help.substr(help.find_first_not_of("\\&"))));
        ++flags;
    }
    CHECK(flags > 50);
}

TEST_CASE_METHOD(Program, "converge writes its runs only if asked, and exits 3 if one diverges") {
    CHECK(sim("converge scene.json --frames 3 --json --threads 1") == 0);
    const std::string report = out;
    CHECK(sim("converge scene.json --frames 3 --json --threads 3 --out c --formats csv") == 0);
    CHECK(out == report);
    CHECK(sim("scene.json --frames 3 --out own --formats csv") == 0);
    CHECK(differences(at("own"), at("c/steps_1")) == no_files);
    CHECK(sim("diff c/steps_1 c/steps_4") == 1);
    CHECK(sim("converge scene.json --set gravity.1=-1e30") == 3);
    CHECK(sim("converge scene.json --frames 0") == 2);
    CHECK(sim("converge scene.json --resume") == 2);
}

TEST_CASE_METHOD(Program, "divergence exits 3, and a diff 0 or 1") {
    CHECK(sim("scene.json --out wild --set gravity.1=-1e30") == 3);
    CHECK_THAT(err, mentions("sheet"));
    REQUIRE(sim("scene.json --out a --frames 4") == 0);
    REQUIRE(sim("scene.json --out b --frames 4 --set gravity.1=-9.8") == 0);
    CHECK(sim("diff a b --json") == 1);
    CHECK(formats::parse_json(out, "").at("worst").contains("column"));
    CHECK(sim("diff a b --atol 1e-2 --ignore '*.*energy'") == 0);
}

TEST_CASE_METHOD(Program, "output that does not fit exits 4, leaves whole rows, and resumes") {
    const std::string run = "scene.json --frames 60 --formats npy --checkpoint-seconds 0 --out ";
    REQUIRE(sim(run + "whole") == 0);
    CHECK(sim(run + "a", "ulimit -f 10") == 4);
    CHECK_THAT(err, mentions("stats/sheet.csv"));
    CHECK(formats::RunFolder(at("a")).read_manifest().status == formats::RunStatus::failed);
    CHECK(formats::read_file(at("a/stats/sheet.csv")).ends_with('\n'));
    CHECK(sim(run + "a --resume") == 0);
    CHECK(differences(at("whole"), at("a")) == no_files);
}

TEST_CASE_METHOD(Program, "a run that is signalled resumes to the same bytes") {
    const int signal = GENERATE(SIGINT, SIGTERM, SIGKILL);
    const std::string run = "scene.json --every 50 --checkpoint-seconds 0.005 --out ";
    start(run + "a --frames 900000", "a/checkpoint");
    CHECK(stop(signal) == 128 + signal);
    const formats::Manifest left = formats::RunFolder(at("a")).read_manifest();
    CHECK(name_of(left.status) == std::string(signal == SIGKILL ? "running" : "interrupted"));
    const std::string frames = " --frames " + std::to_string(left.frames + 20);
    CHECK(sim(run + "a --resume" + frames) == 0);
    CHECK(sim(run + "whole" + frames) == 0);
    CHECK(differences(at("whole"), at("a")) == no_files);
}

TEST_CASE_METHOD(Program, "a run that will not fit on the disk says so first, even when quiet") {
    formats::write_file(at("rain.json"), R"({objects: {rain: {type: particles, lifetime: 0.2,
        rate: {keys: [{time: 9000, value: 0}, {time: 9001, value: 1e7}]}}}})");
    start("rain.json --frames 999999 --quiet --out a", "a/manifest.json");
    CHECK_THAT(formats::read_file(at("background.err")), mentions("warning: a will not fit"));
    CHECK(stop(SIGTERM) == 143);
}

TEST_CASE_METHOD(Program, "a signal ends a pre-roll, or a frame of many steps, in a run and in a sweep") {
    const auto [words, folder] = GENERATE(table<std::string, std::string>({
        {"scene.json --set time.preroll_frames=999999", "a"},
        {"scene.json --set objects.sheet.solver.substeps=1000", "a"},
        {"sweep scene.json --vary time.preroll_frames=999999", "a/runs/000000"},
    }));
    start(words + " --set time.steps_per_frame=1000000 --out a", folder + "/resolved.json");
    CHECK(stop(SIGTERM) == 143);
    const formats::Manifest left = formats::RunFolder(at(folder)).read_manifest();
    CHECK(left.status == formats::RunStatus::interrupted);
    CHECK(left.frames <= 0);
}

TEST_CASE_METHOD(Program, "a signal ends a load that would never end") {
    const std::string words =
        GENERATE("run pipe --out a", "check pipe", "sweep scene.json --table pipe --out a");
    const int signal = GENERATE(SIGINT, SIGTERM);
    REQUIRE(mkfifo(at("pipe").c_str(), 0600) == 0);
    start(words, "pipe");
    const std::ofstream opens_once_it_is_read(at("pipe"));
    CHECK(stop(signal) == 128 + signal);
    CHECK_FALSE(exists(at("a")));
}

#ifdef __linux__
// The address sanitizer needs far more address space than the limit leaves, and skips what is tagged slow.
TEST_CASE_METHOD(Program, "a scene that does not fit in memory is refused, and the earlier run stays",
                 "[slow]") {
    REQUIRE(sim("scene.json --frames 2 --out a") == 0);
    const FolderContents before = contents_of(at("a"));
    const std::string change =
        GENERATE("'objects.sheet.shape.resolution=[3900,3900]'",
                 R"('objects.rain={"type": "particles", "rate": 2e6, "lifetime": 3}')");
    const std::string flag = GENERATE("-v", "-d");
    CHECK(sim("scene.json --threads 1 --out a --set " + change, "ulimit " + flag + " 300000") == 2);
    CHECK_THAT(
        err, mentions("scene.json: out of memory: the scene does not fit in the 307 MB that ulimit " + flag));
    CHECK(differences(before, contents_of(at("a"))) == no_files);
}
#endif

TEST_CASE_METHOD(Program, "asking for PNG frames of meshes points to the renderer") {
    REQUIRE(sim("scene.json --frames 1 --formats png --out a") == 0);
    CHECK_THAT(err, mentions("sim render"));
}

}  // namespace sim::test
