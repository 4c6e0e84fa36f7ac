// Liquids with bodies, cloth and soft bodies: Archimedes, added mass, momentum, and no leaks.
#include "tanks.hpp"

namespace sim::test {
namespace {

const std::string tank_floor = "floor: {type: collider, shape: plane}, ";

/// 0.32 m square, and filled to 0.16 m.
Scene pool_with(const std::string& others) {
    return Scene(Tank{.size = {0.32, 0.32, 0.32}, .fill = up_to(0.16), .others = others}.text());
}

TEST_CASE("a box floats as Archimedes says, however light", "[slow]") {
    const double ratio = GENERATE(0.02, 0.6), draught = 0.08 * ratio;
    Scene scene =
        pool_with(filled("box: {type: rigid, shape: {type: box, size: [0.16, 0.08, 0.16]}, density: #, "
                         "position: [0.163, 0.21, 0.158], linear_damping: 4}",
                         1000 * ratio));
    CHECK(mean_over(scene, 60, 100, "box", "centroid_y") == near(0.16 + draught / 4 - draught + 0.04, 0.006));
    CHECK(scene.statistic("box", "max_speed") < 0.15);
}

TEST_CASE("a sunken ball sets off with half its volume of liquid") {
    const double ratio = GENERATE(0.01, 4.0);
    Scene scene(Tank{.size = {0.56, 0.6, 0.56},
                     .fill = up_to(0.56),
                     .others = filled("ball: {type: rigid, shape: {type: sphere, radius: 0.08}, density: #, "
                                      "position: [0.283, 0.277, 0.28]}",
                                      1000 * ratio),
                     .world = "time: {fps: 200},"}
                    .text());
    const double mass = 1000 * ratio * 4 * pi / 3 * std::pow(0.08, 3);
    CHECK(scene.run_to(2).statistic("ball", "momentum_y") / mass / 0.01 ==
          Approx(g * (1 - ratio) / (ratio + 0.5)).epsilon(0.08));
}

TEST_CASE("a cork leaves the floor, and a thin steel plate sinks to it", "[slow]") {
    Scene cork = pool_with(tank_floor +
                           "box: {type: rigid, shape: {type: box, size: [0.12, 0.06, 0.12]}, density: 250, "
                           "position: [0.16, 0.03, 0.16]}");
    CHECK(mean_over(cork, 50, 70, "box", "centroid_y") > 0.15);
    Scene plate = pool_with(tank_floor +
                            "box: {type: rigid, shape: {type: box, size: [0.12, 0.002, 0.12]}, density: "
                            "7800, position: [0.16, 0.11, 0.16]}");
    CHECK(plate.run_to(70).statistic("box", "centroid_y") < 0.005);
}

TEST_CASE("a light gate bears the water behind it from the first") {
    Scene scene(Tank{.size = {0.4, 0.3, 0.06},
                     .fill = box_between({}, {0.2, 0.2, 1}),
                     .others = "gate: {type: rigid, shape: {type: box, size: [0.06, 0.6, 0.3]}, density: 20, "
                               "position: [0.23, 0.15, 0.03]},"
                               " hold: {type: joint, kind: fixed, bodies: [gate]}"}
                    .text());
    for (const int frame : {2, 20})
        CHECK(scene.run_to(frame).column("hold", "force_x")[0] ==
              Approx(-1000 * g * 0.2 * 0.2 / 2 * 0.06).epsilon(0.05));
    CHECK(rms_speed(scene) < 0.01);
}

TEST_CASE("a piston rests on sealed liquid, whose pressure bears it") {
    Scene scene(Tank{.size = {0.1, 0.3, 0.1},
                     .fill = up_to(0.11),
                     .keys = "measure: {a: {type: point, position: [0.05, 0.05, 0.05]}}",
                     .others = "piston: {type: rigid, shape: {type: box, size: [0.3, 0.1, 0.3]}, mass: 20, "
                               "position: [0.05, 0.16, 0.05]},"
                               " rail: {type: joint, kind: slider, axis: [0, 1, 0], bodies: [piston]}"}
                    .text());
    CHECK(scene.run_to(30).statistic("it", "a_pressure") ==
          Approx(20 * g / 0.01 + 1000 * g * 0.06).epsilon(0.02));
    CHECK(scene.statistic("piston", "centroid_y") == near(0.16, 0.003));
}

TEST_CASE("a thin paddle sweeps all the liquid before it", "[slow]") {
    Scene scene(Tank{
        .size = {0.5, 0.4, 0.04},
        .fill = box_between({0.1, 0, 0}, {0.5, 0.08, 1}),
        .others = "paddle: {type: collider, shape: {type: box, size: [0.002, 2, 1]},"
                  " position: {keys: [{time: 0, value: [0.085, 0, 0]}, {time: 0.25, value: [0.3, 0, 0]}]}}"}
                    .text());
    CHECK(std::ranges::min(scene.run_to(40).column("it", "x")) > 0.3);
}

TEST_CASE("a blob hands its momentum to a body") {
    const double viscosity = GENERATE(0.0, 20.0);
    Scene scene(Tank{.size = {1, 0.6, 0.6},
                     .fill = "{type: sphere, radius: 0.08, position: [0.2, 0.3, 0.3]}",
                     .keys = filled("velocity: [1, 0, 0], viscosity: #", viscosity),
                     .others = "box: {type: rigid, shape: {type: box, size: [0.1, 0.2, 0.2]}, mass: 1, "
                               "position: [0.37, 0.31, 0.3]}",
                     .world = "gravity: [0, 0, 0],"}
                    .text());
    const double momentum = scene.statistic("it", "momentum_x");
    CHECK(scene.run_to(15).statistic("box", "momentum_x") > 0.2 * momentum);
    CHECK(scene.statistic("box", "momentum_x") + scene.statistic("it", "momentum_x") ==
          Approx(momentum).epsilon(0.08));
}

TEST_CASE("honey drags a light slab along at the speed of its walls") {
    Scene scene(Tank{.size = {0.1, 0.06, 0.005},
                     .cell = 0.005,
                     .fill = up_to(1),
                     .keys = "viscosity: 50",
                     .sides = "x_min: periodic, x_max: periodic, y_min: {type: no_slip, velocity: [0.02, 0, "
                              "0]}, y_max: {type: no_slip, velocity: [0.02, 0, 0]}",
                     .others = "box: {type: rigid, shape: {type: box, size: [0.03, 0.02, 0.1]}, mass: 1e-4, "
                               "position: [0.04, 0.03, 0]}",
                     .world = "gravity: [0, 0, 0],"}
                    .text());
    CHECK(scene.run_to(10).column("box", "vx")[0] == Approx(0.02).epsilon(0.02));
}

TEST_CASE("a soft body floats as Archimedes says", "[slow]") {
    const std::string stepping =
        GENERATE("youngs_modulus: 1e5}, stepping: explicit", "youngs_modulus: 1e8}, stepping: implicit");
    Scene scene =
        pool_with(filled("box: {type: soft, shape: {type: box, size: [0.16, 0.08, 0.16]}, element_size: "
                         "0.08, position: [0.16, 0.2, 0.16],"
                         " damping: 8, material: {density: 500, #}",
                         stepping));
    CHECK(mean_over(scene, 50, 80, "box", "centroid_y") == near(0.17, 0.008));
}

TEST_CASE("the pressure does not crumple a cloth under water", "[slow]") {
    Scene scene = pool_with(
        "cloth: {type: cloth, shape: {type: grid, size: [0.16, 0.16], resolution: [17, 17]}, position: "
        "[0.16, 0.07, 0.16]}");
    const double spread = scene.statistic("cloth", "spread_x");
    CHECK(scene.run_to(30).statistic("cloth", "spread_x") == Approx(spread).epsilon(0.02));
    CHECK(rms_speed(scene) < 0.03);
}

TEST_CASE("water stays still in a glass whose wall is thinner than a cell", "[slow]") {
    Scene scene(Tank{.size = {0.3, 0.3, 0.3},
                     .fill = "{type: cylinder, radius: 0.1, height: 0.1, position: [0.153, 0.097, 0.148]}",
                     .others = "glass: {type: collider, position: [0.153, 0.147, 0.148], shape: {type: "
                               "difference, shapes: [{type: cylinder, radius: 0.102, height: 0.204},"
                               " {type: cylinder, radius: 0.1, height: 0.4, position: [0, 0.1, 0]}]}}"}
                    .text());
    CHECK(rms_speed(scene.run_to(40)) < 0.02);
    CHECK(std::ranges::min(scene.column("it", "y")) > 0.047);
}

TEST_CASE("a cloth holds a layer of liquid, and sags under it", "[slow]") {
    Scene scene(Tank{.size = {0.2, 0.4, 0.2},
                     .fill = box_between({0, 0.21, 0}, {1, 0.29, 1}),
                     .others = filled("cloth: {type: cloth, shape: {type: grid, size: [0.3, 0.3], "
                                      "resolution: [11, 11]}, position: [0.1, 0.2, 0.1],"
                                      " pins: [{inside: {type: difference, shapes: [#, #]}}]}",
                                      box_between({-1, 0, -1}, {1, 1, 1}),
                                      box_between({-0.04, -1, -0.04}, {0.24, 2, 0.24}))}
                    .text());
    const double lowest = std::ranges::min(scene.run_to(60).column("cloth", "y"));
    CHECK(lowest < 0.19);
    CHECK(std::ranges::min(scene.column("it", "y")) > lowest);
    CHECK(rms_speed(scene) < 0.15);
}

}  // namespace
}  // namespace sim::test
