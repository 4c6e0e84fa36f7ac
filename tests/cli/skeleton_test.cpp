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

}  // namespace sim::test
