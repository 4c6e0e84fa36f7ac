#include "batch/run/estimates.hpp"

#include "runs.hpp"

namespace sim::test {

struct DiskRuns : Runs {
    double estimated_over_written() {
        scene.every = "3";
        run("out", 30);
        double written = 0;
        for (const auto& [name, bytes] : contents_of(at("out"))) written += static_cast<double>(bytes.size());
        scene::Assets assets;
        scene::World world(scene.source(), assets);
        return batch::estimate_disk_bytes(world) / written;
    }
};

TEST_CASE_METHOD(DiskRuns,
                 "the estimate of disk is near what a run writes, also where its rows grow in number") {
    const std::string object =
        GENERATE(R"({"type": "particles", "rate": 2000, "lifetime": 0.3, "velocity_spread": 1})",
                 R"({"type": "cloth", "shape": {"type": "grid", "size": [1, 1], "resolution": [16, 16]},
            "rotation": {"euler_deg": [10, 20, 30]}, "pins": [{"vertices": [0]}]})");
    formats::write_file(scene.file, R"({"objects": {"a": )" + object + "}}");
    scene.formats = GENERATE("obj", "csv", "npy");
    const double ratio = estimated_over_written();
    CHECK(ratio > 0.9);
    CHECK(ratio < 1.6);
}

TEST_CASE_METHOD(DiskRuns, "the estimate of disk allows for the surface and the box of a liquid that spreads",
                 "[slow]") {
    formats::write_file(scene.file, R"({objects: {a: {type: liquid, cell_size: 0.04,
        domain: {min: [0, 0, 0], max: [1, 0.6, 0.32]}, fill: [{type: box, size: [0.64, 0.8, 1]}]}}})");
    scene.formats = GENERATE("obj", "vti");
    const double ratio = estimated_over_written();
    CHECK((ratio > 0.9 && ratio < 4));
}

TEST_CASE_METHOD(Runs, "the estimate of memory holds the particles that are yet to be born") {
    formats::write_file(scene.file, R"({"objects": {"a": {"type": "particles", "lifetime": 1, "rate":
        {"keys": [{"time": 1, "value": 0}, {"time": 1.5, "value": 2e7}]}}}})");
    scene::Assets assets;
    scene::World world(scene.source(), assets);
    CHECK(batch::estimate_memory_bytes(world, 1) > 2e7 * 2 * sizeof(Vec3));
}

TEST_CASE_METHOD(Runs, "only what will not fit on the disk gets a warning") {
    batch::warn_of_a_small_disk(at("new/out"), 1e3, monitor);
    CHECK(monitor.notices.empty());
    batch::warn_of_a_small_disk(at("new/out"), 5e17, monitor);
    CHECK_THAT(monitor.notices, mentions("will not fit: it takes about 500 PB"));
}

}  // namespace sim::test
