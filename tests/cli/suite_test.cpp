#include <nlohmann/json.hpp>

#include <csignal>
#include <cstring>
#include <sstream>

#include "formats/core/json.hpp"
#include "formats/output_file.hpp"
#include "program.hpp"

namespace sim::test {
namespace {

/// The folder `s` holds the scenes `ball` and `sheet`.
struct Suite : Program {
    Suite() {
        write("s/ball.json", ball_scene());
        write("s/sheet.json", small_scene);
        write("s/suite.flags", "--frames 6\n");
    }

    static std::string ball_scene(const std::string& keys = "", const std::string& top = "") {
        return "{" + top + R"("objects": {"ball": {)" + keys +
               R"("type": "rigid", "shape": {"type": "sphere", "radius": 1}}}})";
    }

    void write(const std::string& name, const std::string& text) const {
        formats::make_folder(at(name).parent_path());
        formats::write_file(at(name), text);
    }
    std::string read(const std::string& name) const { return formats::read_file(at(name)); }

    /// The lines of the report that name a scene, and the totals.
    std::string outline() const {
        std::string lines;
        std::istringstream text(out);
        for (std::string line; std::getline(text, line);) {
            if (!line.empty() && line.front() != ' ') lines += line + '\n';
        }
        return lines;
    }
};

const std::string diverging_scene = Suite::ball_scene("", R"("gravity": [0, -1e30, 0],)");

}  // namespace

TEST_CASE_METHOD(Suite, "a suite fails without baselines, passes once blessed, and says what has changed") {
    CHECK(sim("test s") == 1);
    CHECK_THAT(out, mentions("no baseline in s/baselines/ball"));
    CHECK_FALSE(exists(at("s/baselines")));
    CHECK(sim("test s --bless") == 0);
    CHECK(sim("test s") == 0);
    CHECK(out == "ok       ball\nok       sheet\n2 scenes: 2 passed\n");

    write("s/ball.json", ball_scene(R"("velocity": [0, 0.001, 0],)"));
    CHECK(sim("test s --out kept") == 1);
    CHECK_THAT(out, mentions("objects.ball.velocity.1: A has 0 and B has 0.001"));
    CHECK(sim("diff s/baselines/ball kept/ball --subset") == 1);
    CHECK(sim("test s --atol 0.01 --ignore '*.*energy' --ignore '*.*momentum*'") == 0);
    CHECK(sim("test s sheet") == 0);
    CHECK(sim("test s 'b*' s/sheet.json --json") == 1);
    const formats::Json report = formats::parse_json(out, "");
    CHECK(report["scenes"]["sheet"]["status"] == "passed");
    CHECK(report["scenes"]["ball"]["diff"]["settings"][0]["path"] == "objects.ball.velocity.1");
    CHECK(sim("test s --bless") == 0);
    CHECK(outline() == "blessed  ball\nok       sheet\n2 scenes: 1 passed, 1 blessed\n");
    CHECK(sim("test s") == 0);
}

TEST_CASE_METHOD(Suite, "a baseline has the same bytes wherever and however it is written") {
    REQUIRE(sim("test s --bless --jobs 1 --threads 3") == 0);
    write("other/place/sheet.json", R"({"output": {"formats": []},)" + small_scene.substr(1));
    REQUIRE(sim("test $PWD/other/place --bless --frames 6 --out kept", "SIM_SIMD=baseline") == 0);
    CHECK(differences(at("s/baselines/sheet"), at("other/place/baselines/sheet")) == no_files);
}

TEST_CASE_METHOD(Suite, "what a baseline's rows cannot show fails too") {
    const auto with_peak = [](const std::string& height) {
        return R"({"objects": {"lift": {"type": "collider", "shape": "plane", "position": {"keys": [
            {"time": 0, "value": [0, 0, 0]}, {"time": 0.02, "value": [0, )" +
               height + R"(, 0]}, {"time": 0.04, "value": [0, 0, 0]}]}}}})";
    };
    write("s/lift.json", with_peak("1"));
    REQUIRE(sim("test s --bless --rows 1") == 0);
    write("s/lift.json", with_peak("2"));
    CHECK(sim("test s lift") == 1);
    CHECK_THAT(out, mentions("digests differ"));
    CHECK(sim("test s ball --frames 7 --atol 1e9") == 1);
    write("s/ball.json",
          R"({"objects": {"wall": {"type": "collider", "shape": "plane", "position": [0, -9, 0]},)" +
              ball_scene().substr(std::strlen(R"({"objects": {)")));
    CHECK(sim("test s ball --atol 1") == 1);
    CHECK_THAT(out, mentions("the object wall is missing in A"));
    CHECK(sim("test s ball --subset") == 0);
}

TEST_CASE_METHOD(Suite, "a baseline that has lost a table is an error until it is blessed again") {
    REQUIRE(sim("test s --bless") == 0);
    for (const std::string lost : {"s/baselines/ball/stats", "s/baselines/ball/frames"}) {
        REQUIRE(remove_all(at(lost)) > 0);
        CHECK(sim("test s --atol 1") == 1);
        CHECK_THAT(out, mentions("ERROR    ball") && mentions(lost) && mentions("is missing"));
        CHECK(sim("test s --bless") == 0);
        CHECK(sim("test s") == 0);
    }
}

TEST_CASE_METHOD(Suite, "a scene that is broken or diverges keeps its baseline and stops no other") {
    write("s/a.json", ball_scene());
    REQUIRE(sim("test s --bless") == 0);
    const FolderContents before = contents_of(at("s/baselines"));
    write("s/a.json", "{\"objects\": [");
    write("s/ball.json", diverging_scene);
    write("s/bases/room.json", "{}");
    write("s/schema.json", "{}");
    for (const char* flags : {"--jobs 1", "--jobs 4", "--bless"}) {
        CHECK(sim(std::string("test s ") + flags) == 1);
        CHECK(outline() ==
              "ERROR    a\nERROR    ball\nERROR    schema\nok       sheet\n4 scenes: 1 passed, 3 in error\n");
        CHECK_THAT(out, mentions("s/a.json:1") && mentions("diverged") && mentions("subfolder"));
    }
    CHECK(differences(before, contents_of(at("s/baselines"))) == no_files);
}

TEST_CASE_METHOD(Suite, "a blessing that is stopped, killed or cannot write leaves the old baseline") {
    REQUIRE(sim("test s --bless") == 0);
    const FolderContents before = contents_of(at("s/baselines"));
    for (const int signal : {SIGTERM, SIGKILL}) {
        const std::string folder = "runs" + std::to_string(signal);
        start("test s sheet --bless --frames 999999 --out " + folder, folder + "/sheet/manifest.json");
        CHECK(stop(signal) == 128 + signal);
    }
    CHECK(sim("test s --bless --frames 100", "ulimit -f 1;") == 4);
    CHECK(differences(before, contents_of(at("s/baselines"))) == no_files);
}

TEST_CASE_METHOD(Suite,
                 "blessing removes its own stale files, whatever their line ends, and none of the user's") {
    REQUIRE(sim("test s --bless") == 0);
    REQUIRE(sim("test s", "find s/baselines -type f -exec sed -i 's/$/\\r/' {} +;") == 0);
    write("s/baselines/ball/frames/ball/notes.txt", "mine");
    write("s/baselines/ball/stats/ball.csv", "edited");
    REQUIRE(sim("test s --bless --frames 9") == 0);
    CHECK_THAT(err, mentions("kept as ball.csv.kept\n"));
    CHECK(read("s/baselines/ball/stats/ball.csv.kept") == "edited");
    CHECK(read("s/baselines/ball/frames/ball/notes.txt") == "mine");
    CHECK_FALSE(exists(at("s/baselines/ball/frames/ball/ball_000006.csv")));
    CHECK(sim("test s --frames 9") == 0);

    remove(at("s/ball.json"));
    CHECK(sim("test s --bless") == 0);
    CHECK_THAT(err, mentions("s/baselines/ball has no scene"));
    CHECK(exists(at("s/baselines/ball/manifest.json")));
}

TEST_CASE_METHOD(Suite, "a blessing clears up after one that was killed while it renamed other results") {
    REQUIRE(sim("test s ball --bless --frames 9") == 0);
    const std::string frame = read("s/baselines/ball/frames/ball/ball_000009.csv"),
                      manifest = read("s/baselines/ball/manifest.json"),
                      list = read("s/baselines/ball/checksums.sim");
    REQUIRE(sim("test s ball --bless") == 0);
    const FolderContents clean = contents_of(at("s/baselines"));
    write("s/baselines/ball/frames/ball/ball_000009.csv", frame);
    write("s/baselines/ball/manifest.json", manifest);
    write("s/baselines/ball/.checksums.sim.sim-tmp", list);
    for (const std::string name : {".sim.lock", ".resolved.json.sim-tmp", "stats/..ball.csv.sim-tmp.tmp"})
        write("s/baselines/ball/" + name, "");
    REQUIRE(sim("test s ball --bless") == 0);
    CHECK(differences(clean, contents_of(at("s/baselines"))) == no_files);
}

TEST_CASE_METHOD(Suite, "a scene passes once it is blessed, whatever its baseline's folder held") {
    REQUIRE(sim("test s --bless --out runs") == 0);
    const FolderContents clean = contents_of(at("s/baselines"));
    SECTION("a whole run") {
        remove_all(at("s/baselines/ball"));
        REQUIRE(sim("s/ball.json --frames 3 --out s/baselines/ball") == 0);
        REQUIRE(sim("test s --bless") == 0);
        CHECK(differences(clean, contents_of(at("s/baselines"))) == no_files);
    }
    SECTION("files that the list lacks, as after a merge") {
        const std::string frames = "s/baselines/ball/frames/ball/";
        write(frames + "ball_000000.obj", read("runs/ball/frames/ball/ball_000000.obj"));
        write(frames + "ball_000005.csv", "theirs");
        write("s/baselines/ball/stats/gone.csv", "theirs too");
        REQUIRE(sim("test s --bless") == 0);
        CHECK(exists(at(frames + "ball_000000.obj")));
        CHECK(read(frames + "ball_000005.csv.kept") == "theirs");
        CHECK(read("s/baselines/ball/stats/gone.csv.kept") == "theirs too");
    }
    CHECK(sim("test s") == 0);
}

TEST_CASE_METHOD(Suite, "a suite that is wrong as a whole exits 2 and changes nothing") {
    formats::make_folder(at("empty/baselines"));
    write("notes.xml", "mine");
    write("flagged/a.json", ball_scene());
    write("flagged/suite.flags", "\xEF\xBB\xBF# Ours.\r\n--atol='ball.*=1'\r\n--bless\r\n");
    const FolderContents before = contents_of(at("s"));
    for (const auto& [words, cause] : {std::pair{"empty", "no scene"},
                                       {"gone", "no such folder"},
                                       {"s/ball.json", "not a folder"},
                                       {"s ball bal", "no scene \"bal\""},
                                       {"s --junit notes.xml", "in the way"},
                                       {"s --out s/../s/baselines", "where the baselines are"},
                                       {"flagged", "suite.flags:3"}}) {
        CHECK(sim(std::string("test --bless ") + words) == 2);
        CHECK_THAT(err, mentions(cause));
    }
    CHECK(read("notes.xml") == "mine");
    CHECK(differences(before, contents_of(at("s"))) == no_files);
}

TEST_CASE_METHOD(Suite, "a real reader gets any name and message back from the JUnit report") {
    write("s/<a & \"b\">]]>\n\x01\xFF\xEF\xBF\xBE.json", R"({"objects": {"</error>": 1}})");
    REQUIRE(sim("test s ball --bless") == 0);
    write("check.py", R"(from xml.etree import ElementTree
suite = ElementTree.parse("new/report.xml").find("testsuite")
cases = {case.get("name"): [child.tag for child in case] for case in suite}
assert cases == {'<a & "b">]]>\n' + 3 * '\ufffd': ["error"], "ball": [], "sheet": ["failure"]}, cases
assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
assert "</error>" in suite.find("testcase/error").text
)");
    for (int turn = 0; turn < 2; ++turn) CHECK(sim("test s --junit new/report.xml --json") == 1);
    CHECK(formats::parse_json(out, "")["scenes"].size() == 3);
    CHECK(sim("--version", "python3 check.py || exit") == 0);
}

}  // namespace sim::test
