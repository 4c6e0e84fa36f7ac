#include <nlohmann/json.hpp>

#include "formats/core/json.hpp"
#include "program.hpp"

namespace sim::test {

TEST_CASE_METHOD(Program, "the settings that a diff names turn one run into the other") {
    REQUIRE(sim("scene.json --frames 3 --out a") == 0);
    REQUIRE(sim("scene.json --frames 4 --out b --set 'gravity=[1,-2,0]' --set objects.sheet.position.1=3 "
                "--set objects.sheet.solver=pbd --set 'objects.sheet.pins.0.vertices=[1]' --set "
                "objects.sheet.tear_strain=2") == 0);
    CHECK(sim("diff a b") == 1);
    CHECK_THAT(out, mentions("gravity: A has [0, -9.81, 0] and B has [1, -2, 0]") &&
                        mentions("objects.sheet.position.1: A has 2 and B has 3"));
    CHECK(sim("diff a b --json") == 1);
    const formats::Json report = formats::parse_json(out, "");
    std::string flags;
    for (const formats::Json& setting : report["settings"])
        flags += " --set '" + setting["path"].get<std::string>() + '=' + setting["b"].dump() + "'";
    REQUIRE(sim("scene.json --out c" + flags) == 0);
    CHECK(differences(at("b"), at("c")) == no_files);
}

TEST_CASE_METHOD(Program, "a diff says where runs of two lengths end, and leaves out a table's blank cells") {
    formats::write_file(at("t.csv"), "seed,gravity.1\n1,\n,-2\n");
    REQUIRE(sim("sweep scene.json --table t.csv --frames 2 --out a") == 0);
    REQUIRE(sim("sweep scene.json --table t.csv --frames 3 --out b") == 0);
    CHECK(sim("diff a b") == 1);
    CHECK_THAT(out, mentions("run 0: seed=1\n") && mentions("run 1: gravity.1=-2\n") &&
                        mentions("A ends at frame 2 and B at 3, in the first run"));
    CHECK(sim("diff b/runs/000000 a/runs/000000 --json") == 1);
    CHECK(formats::parse_json(out, "")["last_frames"] == formats::Json({{"a", 3}, {"b", 2}}));
    CHECK(sim("diff a/runs/000000 a/runs/000001") == 1);
    CHECK_THAT(out, !mentions("ends at"));
}

TEST_CASE_METHOD(Program, "thousands of changes in a list hide neither another setting nor an asset") {
    for (const std::string side : {"1", "2"}) {
        std::string items;
        for (int index = 0; index < 3000; ++index)
            items += "{\"position\": [" + std::to_string(9 * index) + ", " + side + ", 0]},";
        formats::write_file(
            at("wedge.obj"),
            "v 0 0 0\nv " + side + " 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
        std::string text = R"({"objects": {"ground)" + side + R"(": {"type": "collider", "shape": "plane"},
            "all": {"type": "rigid", "shape": {"type": "mesh", "file": "wedge.obj"},
                    "spawn": {"type": "list", "items": [)";
        formats::write_file(at("scene.json"), text.append(items).append("]}}}}"));
        REQUIRE(sim("scene.json --frames 0 --formats none --out " + side) == 0);
    }
    CHECK(sim("diff 1 2") == 1);
    CHECK_THAT(
        out, mentions("items.0.position.1: A has 1 and B has 2; and 2999 more in objects.all.spawn.items") &&
                 mentions("objects.ground1: only in A") && mentions("objects.ground2: only in B") &&
                 mentions("wedge.obj: has other content"));
    CHECK(out.size() < 3000);
}

TEST_CASE_METHOD(Program, "a diff of sweeps lists the runs that fail") {
    const std::string sweep = "sweep scene.json --frames 2 --formats none --vary seed=0..1 --vary gravity.1=";
    REQUIRE(sim(sweep + "-1,-2,-3 --out a") == 0);
    REQUIRE(sim(sweep + "-1,-5,-6 --out b") == 0);
    CHECK(sim("diff a b") == 1);
    CHECK_THAT(out, mentions("4 runs fail: 1, 2, 4, 5") && mentions("run 4: seed=1, gravity.1=-2") &&
                        mentions("gravity.1: A has -2 and B has -5, in the first of 4 runs"));
    CHECK(sim("diff a b --json") == 1);
    CHECK(formats::parse_json(out, "")["failed_runs"] == formats::Json({1, 2, 4, 5}));
}

TEST_CASE_METHOD(Program,
                 "against a released version, a diff names the version and no key that is merely new") {
    const std::string stored = "'" SIM_SOURCE_DIR "/tests/stored/version-1'/";
    REQUIRE(sim(stored + "scenes/drop.json --set objects.box.restitution=0.25 --out new") == 0);
    CHECK(sim("diff " + stored + "sweep/runs/000001 new --json") == 1);
    const formats::Json report = formats::parse_json(out, "");
    CHECK(report["settings"] ==
          formats::parse_json(R"([{"path": "objects.box.restitution", "a": 0.5, "b": 0.25}])", ""));
    CHECK(report["assets"].empty());
    CHECK(report["versions"]["a"] == "0.1.0");
}

}  // namespace sim::test
