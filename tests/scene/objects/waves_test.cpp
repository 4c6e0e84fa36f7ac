// Shallow water among bodies, and its keys and output.
#include "support/one_result.hpp"
#include "support/scene.hpp"

namespace sim::scene {
namespace {

/// Water 1 m deep whose waves leave it, over a floor.
std::string on_open_water(const std::string& objects) {
    return "{objects: {sea: {type: waves, cell_size: 0.2, level: 1, outside_level: 1, domain: {min: [-2, -2],"
           " max: [2, 2], sides: {x_min: open, x_max: open, z_min: open, z_max: open}}},"
           " floor: {type: collider, shape: plane}, " +
           objects + "}}";
}

std::string in_flume(const std::string& water, const std::string& objects = "") {
    return "{objects: {sea: {type: waves, cell_size: 0.1, domain: {min: [-2, -0.2], max: [8, 0.2]}, " +
           water + "}, " + objects + "}}";
}

double tilt_of(const test::Scene& scene, const std::string& body) {
    return 2 * sqrt(square(scene.column(body, "qx")[0]) + square(scene.column(body, "qz")[0]));
}

double water_beyond(const test::Scene& scene, double x) {
    const std::vector<double> places = scene.column("sea", "x"), depths = scene.column("sea", "depth");
    double sum = 0;
    for (std::size_t row = 0; row < places.size(); ++row) sum += places[row] > x ? depths[row] * 0.01 : 0;
    return sum;
}

TEST_CASE("a raft on shallow water rights itself and floats as Archimedes says, however light") {
    const double ratio = GENERATE(0.02, 0.7);
    test::Scene scene(
        on_open_water("raft: {type: rigid, shape: {type: box, size: [1.6, 0.4, 1.2]},"
                      " position: [0.03, 1.2, 0], rotation: {euler_deg: [3, 20, 6]}, linear_damping: 1,"
                      " angular_damping: 1}"),
        {"objects.raft.density=" + std::to_string(1000 * ratio)});
    CHECK(scene.run_to(540).column("raft", "y")[0] == test::near(1.2 - 0.4 * ratio, 0.002));
    CHECK(tilt_of(scene, "raft") < 0.01);
}

TEST_CASE("a ball of half the water's density floats to its middle, also if it is smaller than a cell") {
    test::Scene scene(
        on_open_water("ball: {type: rigid, shape: {type: sphere, radius: 0.03}, density: 500,"
                      " position: [0.05, 0.8, 0.05]}"));
    CHECK(scene.run_to(240).column("ball", "y")[0] == test::near(1, 0.002));
}

TEST_CASE("a heavy body sinks to a collider and raises a pond by its volume, which loses no water") {
    test::Scene scene(
        "{objects: {sea: {type: waves, cell_size: 0.2, level: 1, domain: {min: [-1, -1], max: [1, 1]}},"
        " floor: {type: collider, shape: plane},"
        " stone: {type: rigid, shape: {type: box, size: [1, 0.4, 1]}, density: 2500, position: [0, 1.3, "
        "0]}}}");
    scene.run_to(240);
    CHECK(scene.column("stone", "y")[0] == test::near(0.2, 0.002));
    CHECK(scene.statistic("sea", "volume") == Approx(4).epsilon(1e-12));
    CHECK(scene.statistic("sea", "centroid_y") == test::near(1.1, 0.001));
}

TEST_CASE("an open boat floats by the water that its hollow keeps out, until it is overloaded", "[slow]") {
    const double mass = GENERATE(700, 1900);
    test::Scene scene(
        on_open_water("boat: {type: rigid, position: [0, 1.3, 0], shape: {type: difference, shapes: ["
                      "{type: box, size: [2, 0.6, 1.4]},"
                      " {type: box, size: [1.96, 0.6, 1.36], position: [0, 0.02, 0]}]}}"),
        {"objects.boat.mass=" + std::to_string(mass)});
    CHECK(scene.run_to(360).column("boat", "y")[0] ==
          test::near(mass < 1680 ? 1.3 - mass / 2800 : 0.3, 0.005));
}

TEST_CASE("a current carries a raft off, and their momentum is kept within a hundredth") {
    test::Scene scene(in_flume("level: 1, velocity: [1, 0, 0]",
                               "raft: {type: rigid, shape: {type: box, size: [0.5, 0.2, 0.3]}, density: 500,"
                               " position: [0, 1, 0]}"),
                      {"objects.sea.domain.sides={x_min: periodic, x_max: periodic}"});
    const double momentum = scene.statistic("sea", "momentum_x");
    const double gained = scene.run_to(240).statistic("raft", "momentum_x");
    CHECK(gained / 15 == test::near(0.9, 0.1));
    CHECK(scene.statistic("sea", "momentum_x") + gained == Approx(momentum).epsilon(0.01));
}

TEST_CASE("a piston drives the bore that the jump conditions give") {
    const std::string shape = GENERATE("{type: box, size: [6, 6, 1], position: [-3, 0, 0]}",
                                       "{type: box, size: [0.01, 6, 1]}", "{type: plane, normal: [1, 0, 0]}");
    test::Scene scene(
        in_flume("level: 1, measure: {bore: {type: height, position: [3, 0]}}",
                 "piston: {type: collider, shape: " + shape +
                     ", position: {keys: [{time: 0, value: [0, 0, 0]}, {time: 2, value: [1, 0, 0]}]}}"));
    double depth = 1;
    for (int pass = 0; pass < 30; ++pass) depth = 1 + 0.5 / sqrt(test::g * (depth + 1) / (2 * depth));
    CHECK(scene.run_to(100).statistic("sea", "bore_height") == test::near(depth, 0.02));
}

TEST_CASE("a gate holds water until it is lifted, and then lets Ritter's discharge through") {
    test::Scene scene(
        in_flume("fill: [{type: box, size: [4, 2, 1], position: [-2, -0.75, 0]}]",
                 "gate: {type: collider, shape: {type: box, size: [0.02, 1, 1]}, position: {keys:"
                 " [{time: 0.2, value: [0, 0.5, 0]}, {time: 0.25, value: [0, 1, 0]}]}}"));
    CHECK(water_beyond(scene.run_to(12), 0) == 0);
    CHECK(water_beyond(scene.run_to(74), 0) ==
          Approx(0.4 * 8 / 27 * 0.25 * sqrt(test::g * 0.25)).epsilon(0.05));
}

TEST_CASE("a thin body that a joint holds dams water, and bears its thrust") {
    test::Scene scene(
        in_flume("fill: [{type: box, size: [4, 2, 1], position: [-2, -0.5, 0]}]",
                 "dam: {type: rigid, shape: {type: box, size: [0.02, 1, 1]}, position: [0.02, 0.5, 0]},"
                 " bolt: {type: joint, kind: fixed, bodies: [dam]}"));
    CHECK(water_beyond(scene.run_to(60), 0.1) == 0);
    CHECK(abs(scene.column("bolt", "force_x")[0]) == Approx(0.4 * 1000 * test::g * 0.25 / 2).epsilon(0.02));
}

TEST_CASE("a crate rests on a solid bed until a rising flood lifts it") {
    test::Scene scene(
        in_flume("bed: 0.3, solid_bed: true, manning: 0.1, sources: [{shape: plane, rate: 1.5}]",
                 "crate: {type: rigid, shape: {type: box, size: [0.6, 0.1, 0.3]}, density: 500,"
                 " position: [0, 0.35, 0]}"),
        // The sides hold only the water, so it needs room to drift.
        {"objects.sea.domain.min=[-2, -1]", "objects.sea.domain.max=[8, 1]"});
    CHECK(scene.run_to(20).column("crate", "y")[0] == test::near(0.35, 0.001));
    CHECK(scene.run_to(180).column("crate", "y")[0] == test::near(0.3 + 0.9 / 4, 0.01));
}

TEST_CASE("a soft body floats on shallow water", "[slow]") {
    test::Scene scene(
        on_open_water("foam: {type: soft, shape: {type: box, size: [0.8, 0.3, 0.8]}, element_size: 0.4,"
                      " position: [0, 1.1, 0], material: {density: 400, youngs_modulus: 5e4}}"));
    CHECK(scene.run_to(330).statistic("foam", "centroid_y") == test::near(1.15 - 0.3 * 0.4, 0.01));
}

TEST_CASE("shallow water with a body in it has one result, on any threads or restored") {
    const std::string text = on_open_water(
        "log: {type: rigid, shape: {type: capsule, radius: 0.2, length: 1}, density: 500, position: [0, 1.5, "
        "0]},"
        " oar: {type: collider, shape: {type: box, size: [0.05, 3, 1]},"
        " position: {keys: [{time: 0.1, value: [1, 1, 0]}, {time: 1, value: [2, 1, 0]}]}}");
    test::Scene straight(text), restored(text);
    restored.world().restore(straight.run_to(12).world().save());
    CHECK(restored.run_to(24).world().digest() == straight.run_to(24).world().digest());
    test::check_one_result([&] { return test::Scene(text).run_to(12).world().digest(); });
}

TEST_CASE("the rows of shallow water are its cells, and its gauges are empty where it is dry") {
    test::Scene scene(
        "{objects: {sea: {type: waves, cell_size: 1, domain: {min: [0, 0], max: [3, 2]}, level: 1,"
        " bed: {resolution: [2, 1], heights: [0, 1.5]}, measure: {deep: {type: point, position: [0.5, 0.5, "
        "1]},"
        " air: {type: point, position: [0.5, 2, 1]}, land: {type: height, position: [2.5, 1]}}}}}");
    CHECK(scene.column("sea", "x") == std::vector{0.5, 1.5, 2.5, 0.5, 1.5, 2.5});
    CHECK(scene.column("sea", "y") == std::vector{1.0, 1.0, 1.25, 1.0, 1.0, 1.25});
    CHECK(scene.column("sea", "depth") == std::vector{0.75, 0.25, 0.0, 0.75, 0.25, 0.0});
    CHECK(scene.object("sea").mesh().faces->triangles.size() == 4);
    CHECK(scene.statistic("sea", "mass") == 2000);
    CHECK(scene.statistic("sea", "potential_energy") ==
          Approx(2000 * test::g * (0.75 * 0.625 + 0.25 * 0.875)));
    CHECK(scene.statistic("sea", "deep_pressure") == Approx(500 * test::g));
    CHECK_THROWS_AS(scene.statistic("sea", "air_pressure"), std::bad_optional_access);
    CHECK_THROWS_AS(scene.statistic("sea", "land_height"), std::bad_optional_access);
}

TEST_CASE("shallow water refuses by name what it cannot mean") {
    const auto refuses = [](const std::string& assignment, const std::string& cause) {
        CHECK_THROWS_WITH(test::Scene(in_flume("level: 0"), {assignment}), test::mentions(cause));
    };
    refuses("objects.sea.fill=[{type: sphere, radius: 1, position: [20, 0, 0]}]",
            "fill.0: is outside the domain");
    refuses("objects.sea.fill=[{type: plane, normal: [1, 0, 0]}]", "fill.0: has no top");
    refuses("objects.sea.sources=[{rate: 1, shape: {type: sphere, radius: 1, position: [20, 0, 0]}}]",
            "sources.0.shape: is outside the domain");
    refuses("objects.sea.measure={far: {type: height, position: [20, 0]}}", "far.position: is outside");
    refuses("objects.sea.cell_size=1e-4", "would not fit in memory");
    refuses("objects.sea.bed={resolution: [2, 2], heights: [0, 1]}", "bed.heights: needs 4 entries");
    refuses("objects.sea.domain.sides={x_min: no_slip}", "x_min: shallow water has no viscosity");
    refuses("objects.sea.domain.sides={z_max: {type: inflow, velocity: [0, 0, -1]}}",
            "z_max: an inflow is as deep");
    refuses("objects.sea.outside_level=1", "outside_level: needs a side");
    refuses("gravity=[0, 0, -9.81]", "needs a gravity");
}

}  // namespace
}  // namespace sim::scene
