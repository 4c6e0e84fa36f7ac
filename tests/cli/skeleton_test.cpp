#include "formats/file.hpp"
#include "program.hpp"

namespace sim::test {

TEST_CASE_METHOD(Program, "a skeleton that is exported as BVH plays back the same poses") {
    REQUIRE(sim("init arm") == 0);
    REQUIRE(sim("arm.json --frames 12 --every 2 --out a") == 0);
    CHECK(sim("export a --out arm.bvh") == 2);
    CHECK_THAT(err, mentions("--object: ccd, jacobian"));
    REQUIRE(sim("export a --out arm.bvh --object ccd") == 0);

    formats::write_file(at("again.json"), R"({"objects": {"ccd": {"type": "skeleton", "file": "arm.bvh"}}})");
    REQUIRE(sim("again.json --frames 12 --out b") == 0);
    CHECK(sim("diff a/frames/ccd/ccd_000012.csv b/frames/ccd/ccd_000012.csv --atol 1e-10") == 0);
}

TEST_CASE_METHOD(Program, "a joint named like a formula is text in every table, and keeps its name") {
    formats::write_file(at("rig.json"), R"({"objects": {"rig": {"type": "skeleton", "joints": [
        {"name": "hip"}, {"name": "=1+1", "parent": "hip", "offset": [0, 1, 0]}]}}})");
    REQUIRE(sim("rig.json --frames 1 --out a") == 0);
    REQUIRE(sim("export a --out all.csv") == 0);
    CHECK_THAT(formats::read_file(at("all.csv")), mentions("\n0,0,1,'=1+1,0,1,0,"));

    // A stored frame may have the name bare.
    std::string frame = formats::read_file(at("a/frames/rig/rig_000001.csv"));
    formats::write_file(at("stored.csv"), frame.erase(frame.find("'=1+1"), 1));
    CHECK(sim("diff stored.csv a/frames/rig/rig_000001.csv") == 0);

    REQUIRE(sim("check rig.json --json --set objects.rig.markers.file=all.csv") == 0);
    CHECK_THAT(out, mentions("\"markers\": 2"));
}

}  // namespace sim::test
