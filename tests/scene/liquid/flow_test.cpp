// Liquids alone, against closed forms.
#include <set>

#include "tanks.hpp"

namespace sim::test {
namespace {

const std::string around_x = "x_min: periodic, x_max: periodic, ";

/// Checks that every edge has one triangle each way, and returns the volume inside.
double enclosed_volume(const formats::FrameMesh& mesh) {
    std::set<std::pair<std::uint32_t, std::uint32_t>> edges;
    double volume = 0;
    for (const auto& [a, b, c] : mesh.faces->triangles) {
        edges.insert({{a, b}, {b, c}, {c, a}});
        volume += dot(mesh.vertices[a], cross(mesh.vertices[b], mesh.vertices[c])) / 6;
    }
    CHECK(edges.size() == 3 * mesh.faces->triangles.size());
    CHECK(std::ranges::all_of(edges, [&](const auto& edge) {
        return edges.contains({edge.second, edge.first});
    }));
    return volume;
}

TEST_CASE("still liquid stays still, under the pressure of its depth, at any scale") {
    const double cell = GENERATE(1e-4, 0.02, 50.0), level = 6.5 * cell;
    Scene scene(Tank{Vec3{9, 9, 5} * cell, cell, up_to(level),
                     filled("density: 800, viscosity: 0, measure: {low: {type: point, position: #}, dry: "
                            "{type: point, position: #},"
                            " top: {type: height, position: [#, #]}}",
                            Vec3{0, 0, 2} * cell, Vec3{4, 7, 2} * cell, 3 * cell, cell)}
                    .text());
    for (const int frame : {0, 5}) {
        CHECK(scene.run_to(frame).statistic("it", "low_pressure") == Approx(800 * g * level).epsilon(0.002));
        CHECK(scene.statistic("it", "top_height") == near(level, 0.03 * cell));
        CHECK(scene.statistic("it", "volume") == Approx(45 * cell * cell * level).epsilon(1e-3));
        // A level through the centres of the cells is the worst case for the ghost fluid.
        CHECK(rms_speed(scene) < 0.02 * std::sqrt(g * cell));
        CHECK_THROWS(scene.statistic("it", "dry_pressure"));
    }
}

TEST_CASE("a sealed full tank has no pressure at its top") {
    Scene scene(
        Tank{{0.1, 0.2, 0.06}, 0.02, up_to(1), "measure: {low: {type: point, position: [0.05, 0.05, 0.03]}}"}
            .text());
    CHECK(scene.run_to(5).statistic("it", "low_pressure") == near(1000 * g * 0.15, 1000 * g * 0.011));
    CHECK(rms_speed(scene) < 1e-3);
}

TEST_CASE("liquid falls freely, however large its domain") {
    Scene scene(
        Tank{{5, 5, 5}, 0.01, "{type: sphere, radius: 0.04, position: [2, 4, 3]}", "velocity: [1, 0, 0]"}
            .text());
    const double mass = scene.statistic("it", "mass");
    CHECK(mass == Approx(1000 * 4 * pi / 3 * std::pow(0.04, 3)).epsilon(0.02));
    CHECK(scene.run_to(12).statistic("it", "momentum_y") == Approx(-mass * g * 0.2).epsilon(1e-3));
    CHECK(scene.statistic("it", "centroid_x") == near(2.2, 1e-3));
    CHECK(scene.statistic("it", "centroid_y") == near(4 - g * 0.02, 0.015));
}

TEST_CASE("a tank sloshes with Lamb's period", "[slow]") {
    const double period = 2 * pi / std::sqrt(g * pi * std::tanh(pi / 2));
    Scene scene(Tank{.size = {1, 0.75, 1.0 / 32},
                     .cell = 1.0 / 32,
                     .fill = up_to(0.5),
                     .world = filled("gravity: [0.4, -9.8, 0], time: {frame_time: #},", period / 80)}
                    .text());
    const double swing = mean_velocity_x(scene.run_to(20));
    CHECK(abs(mean_velocity_x(scene.run_to(80))) < 0.12 * swing);
    CHECK(mean_velocity_x(scene.run_to(100)) == Approx(swing).epsilon(0.1));
}

TEST_CASE("a splash keeps its volume, makes no energy, and stays on its side of a thin wall", "[slow]") {
    const std::string wall =
        GENERATE("{type: box, size: [0.002, 2, 2]}",
                 "{type: grid, size: [2, 2], resolution: [2, 2], rotation: {euler_deg: [0, 0, 90]}}");
    const double lean = GENERATE(0.0, 45.0);
    Scene scene(Tank{
        .size = {0.7, 0.4, 0.06},
        .fill = box_between({}, {0.14, 0.3, 1}),
        .others = filled(
            "wall: {type: collider, shape: #, position: [0.413, 0, 0], rotation: {euler_deg: [0, 0, #]}}",
            wall, -lean)}
                    .text());
    const double volume = scene.statistic("it", "volume"), energy = scene.statistic("it", "potential_energy");
    for (int frame = 1; frame <= 90; ++frame)
        REQUIRE(scene.run_to(frame).statistic("it", "kinetic_energy") +
                    scene.statistic("it", "potential_energy") <
                1.03 * energy);
    CHECK(scene.statistic("it", "volume") == Approx(volume).epsilon(0.04));
    CHECK(enclosed_volume(scene.object("it").mesh()) == Approx(volume).epsilon(0.12));
    const std::vector<double> x = scene.column("it", "x"), y = scene.column("it", "y");
    for (std::size_t row = 0; row < x.size(); ++row)
        REQUIRE(x[row] - y[row] * std::tan(radians(lean)) < 0.413);
}

TEST_CASE("a viscous film runs down a side, or down a collider, at Nusselt's speed") {
    const bool is_collider = GENERATE(false, true);
    const double floor = is_collider ? 0.005 : 0;
    Scene scene(Tank{{0.008, 0.04, 0.002},
                     0.002,
                     up_to(floor + 0.02),
                     "viscosity: 10",
                     around_x + "y_min: no_slip",
                     is_collider ? filled("floor: {type: collider, shape: #}", up_to(floor)) : "",
                     "gravity: [2, -9, 0],"}
                    .text());
    CHECK(mean_velocity_x(scene.run_to(15)) == Approx(1000 * 2 * 0.02 * 0.02 / (3 * 10)).epsilon(0.03));
}

TEST_CASE("a sliding lid shears a liquid as Couette says") {
    Scene scene(Tank{{0.01, 0.02, 0.002},
                     0.002,
                     up_to(1),
                     "viscosity: 5, measure: {a: {type: point, position: [0.005, 0.015, 0.001]}}",
                     around_x + "y_min: no_slip, y_max: {type: no_slip, velocity: [0.1, 0, 0]}"}
                    .text());
    CHECK(scene.run_to(10).statistic("it", "a_vx") == Approx(0.075).epsilon(0.02));
}

TEST_CASE("honey that is driven through a slot has Poiseuille's profile and pressure", "[slow]") {
    Scene scene(Tank{
        {0.08, 0.02, 0.002},
        0.002,
        up_to(1),
        "viscosity: 10, velocity: [0.02, 0, 0], measure: {a: {type: point, position: [0.03, 0.01, 0.001]},"
        " b: {type: point, position: [0.05, 0.01, 0.001]}}",
        "x_min: {type: inflow, velocity: [0.02, 0, 0]}, x_max: open, y_min: no_slip, y_max: no_slip",
        "",
        "gravity: [0, 0, 0],"}
                    .text());
    const double mass = scene.statistic("it", "mass");
    CHECK(scene.run_to(30).statistic("it", "b_vx") == Approx(0.03).epsilon(0.05));
    CHECK(scene.statistic("it", "a_pressure") - scene.statistic("it", "b_pressure") ==
          Approx(12 * 10 * 0.02 / 0.02).epsilon(0.08));
    CHECK(scene.statistic("it", "mass") == Approx(mass).epsilon(0.03));
}

TEST_CASE("viscosity does not slow a blob that spins") {
    Scene scene(Tank{.size = {0.2, 0.2, 0.01},
                     .cell = 0.01,
                     .fill = "{type: sphere, radius: 0.06, position: [0.1, 0.1, 0]}",
                     .keys = "viscosity: 1000, velocity: {type: vortex, center: [0.1, 0.1, 0], axis: [0, 0, "
                             "1], radius: 100, speed: 50}",
                     .world = "gravity: [0, 0, 0],"}
                    .text());
    const double energy = scene.statistic("it", "kinetic_energy");
    CHECK(scene.run_to(15).statistic("it", "kinetic_energy") == Approx(energy).epsilon(0.04));
}

TEST_CASE("a weightless drop holds Laplace's pressure", "[slow]") {
    Scene scene(Tank{.size = {0.004, 0.004, 0.004},
                     .cell = 0.00025,
                     .fill = "{type: sphere, radius: 0.002}",
                     .keys = "surface_tension: 0.07, measure: {a: {type: point, position: [0, 0, 0]}}",
                     .world = "gravity: [0, 0, 0], time: {fps: 1000},"}
                    .text());
    CHECK(mean_over(scene, 1, 10, "it", "a_pressure") == Approx(2 * 0.07 / 0.002).epsilon(0.06));
}

TEST_CASE("a drop at rest stays whole for many of its periods", "[slow]") {
    Scene scene(Tank{.size = {0.004, 0.004, 0.004},
                     .cell = 0.0004,
                     .fill = "{type: sphere, radius: 0.002}",
                     .keys = "surface_tension: 0.07",
                     .world = "gravity: [0, 0, 0],"}
                    .text());
    const double spread = scene.statistic("it", "spread_x");
    CHECK(scene.run_to(12).statistic("it", "spread_x") == Approx(spread).epsilon(0.03));
}

TEST_CASE("a fast stream stays flat", "[slow]") {
    Scene scene(Tank{{0.32, 0.2, 0.01}, 0.01, up_to(0.1), "velocity: [1, 0, 0]", around_x}.text());
    CHECK(scene.run_to(120).statistic("it", "max_speed") == Approx(1).epsilon(0.01));
}

TEST_CASE("a block of pitch slumps as Trouton says, however stiff") {
    const double viscosity = GENERATE(1e4, 1e6);
    Scene scene(Tank{
        {0.3, 0.1, 0.01}, 0.01, box_between({0, 0, 0}, {0.2, 0.05, 1}), filled("viscosity: #", viscosity)}
                    .text());
    // In a plane flow, the mean weight over each point squeezes it at density × g × height / (8 × viscosity).
    CHECK(mean_velocity_x(scene.run_to(2)) == Approx(1000 * g * 0.05 / (8 * viscosity) * 0.1).epsilon(0.15));
}

TEST_CASE("a source in a full pipe drives it at its rate") {
    Scene scene(Tank{
        {0.3, 0.04, 0.01},
        0.01,
        up_to(1),
        filled("sources: [{shape: #, rate: 2e-4}], measure: {a: {type: point, position: [0.2, 0.02, 0.005]}}",
               box_between({}, {0.04, 0.04, 0.01})),
        "x_max: open",
        "",
        "gravity: [0, 0, 0],"}
                    .text());
    CHECK(scene.run_to(10).statistic("it", "a_vx") == Approx(0.5).epsilon(0.02));
}

TEST_CASE("a source pours its rate, an inflow its flux, and an open side takes what leaves") {
    Scene tap(Tank{
        .size = {0.2, 0.3, 0.06},
        .keys = "sources: [{shape: {type: sphere, radius: 0.03, position: [0.1, 0.2, 0.03]},"
                " rate: {keys: [{time: 0, value: 0}, {time: 0.25, value: 0.002}, {time: 0.5, value: 0}]}}]"}
                  .text());
    CHECK(tap.run_to(30).statistic("it", "mass") == near(0.5, 0.001));
    CHECK(tap.run_to(60).statistic("it", "volume") == Approx(0.0005).epsilon(0.06));

    Scene pipe(Tank{.size = {0.2, 0.06, 0.04},
                    .sides = "x_max: {type: inflow, velocity: [-0.6, 0, 0]}, x_min: open",
                    .world = "gravity: [0, 0, 0],"}
                   .text());
    CHECK(pipe.run_to(10).statistic("it", "mass") == Approx(1000 * 0.1 * 0.06 * 0.04));
    CHECK(pipe.run_to(40).statistic("it", "mass") == Approx(1000 * 0.2 * 0.06 * 0.04).epsilon(0.03));
    CHECK(mean_velocity_x(pipe) == Approx(-0.6).epsilon(0.01));
}

TEST_CASE("a liquid's mistakes are refused by name") {
    const auto [change, message] = GENERATE(table<std::string, std::string>({
        {"fill.0={type: sphere, radius: 0.1, position: [1, 0, 0]}", "fill.0: this fill holds no liquid"},
        {"cell_size=1e-5", "cell_size: the grid would have"},
        {"cell_size=4e-4", "fill.0: it would take about"},
        {"domain.max=[1, 0, 1]", "domain.max: must be above min"},
        {"domain.sides.x_min=periodic", "x_min: a periodic side needs x_max"},
        {"domain.sides.y_min={type: no_slip, velocity: [0, 1, 0]}", "a wall moves only along itself"},
        {"domain.sides.z_min={type: inflow, velocity: [0, 0, 1]}",
         "z_min: this brings liquid into a tank that is sealed and full"},
        {"sources=[{shape: {type: sphere, radius: 0.1}, rate: 1e-3}]", "sources.0: this brings liquid"},
        {"sources=[{shape: {type: sphere, radius: 0.1, position: [0, 9, 0]}, rate: 1}]",
         "this source has no room"},
        {"measure={a: {type: height, position: [0, 9]}}", "measure.a.position: is outside the domain"},
    }));
    CHECK_THROWS_WITH(Scene(Tank{{0.2, 0.2, 0.1}, 0.02, up_to(1)}.text(), {"objects.it." + change}),
                      mentions(message));
}

TEST_CASE("a sealed tank that fills up stops the run") {
    Scene scene(Tank{
        {0.1, 0.1, 0.04}, 0.02, up_to(0.06), "sources: [{shape: {type: sphere, radius: 0.05}, rate: 1e-3}]"}
                    .text());
    CHECK_THROWS_WITH(scene.run_to(30), mentions("sealed and full, and sources.0 brings more"));
}

}  // namespace
}  // namespace sim::test
