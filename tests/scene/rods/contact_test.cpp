// Rods that touch: Coulomb's law, the capstan, what may never cross, and what is handed on.
#include <cmath>
#include <numeric>

#include "topology.hpp"

namespace sim::test {
namespace {

const Wire cord{.modulus = 1e7};
const std::string level_ground = "ground: {type: collider, shape: plane, friction: 0.5}";
const std::string lying = "points: [[0, 0.005, 0], [0.5, 0.005, 0]],";

TEST_CASE("a rod that is dropped comes to lie on the ground at its radius") {
    const Wire wire = GENERATE(Wire{.modulus = 1e7}, Wire{.modulus = 2e11, .density = 7800},
                               Wire{.radius = 4e-5, .modulus = 4e9});
    Scene scene = rod_scene(wire, "points: [[0, 0.1, 0], [0.3, 0.15, 0]], damping: 3", "", level_ground);
    const double energy = whole_energy(scene);
    for (int frame = 1; frame <= 90; ++frame) {
        CAPTURE(frame);
        REQUIRE(bounds_of(nodes_of(scene.run_to(frame))).low.y > 0.8 * wire.radius);
        REQUIRE(whole_energy(scene) < 1.001 * energy);
    }
    for (const double y : scene.column("it", "y")) CHECK(y == Approx(wire.radius).epsilon(0.05));
    CHECK(scene.statistic("it", "kinetic_energy") < 1e-6 * energy);
}

TEST_CASE("a rod along a slope sticks, or slides as Coulomb says") {
    const double pull = GENERATE(3.9, 4.2, 6.0);  // m/s² along the ground, against 8 into it
    const std::string ground = GENERATE("plane", "{type: box, size: [4, 1, 4], position: [0, -0.5, 0]}");
    Scene scene = rod_scene({.modulus = 1e9}, lying, filled("gravity: [#, -8, 0],", pull),
                            filled("ground: {type: collider, shape: #, friction: 0.5}", ground));
    const auto at = [&](int frame) { return scene.run_to(frame).statistic("it", "centroid_x"); };
    const double first = at(6), second = at(18), third = at(30);
    if (pull < 0.5 * 8) {
        CHECK(third - first == near(0, 1e-6));
    } else {
        CHECK((third - 2 * second + first) / (0.2 * 0.2) == Approx(pull - 0.5 * 8).epsilon(0.01));
    }
}

TEST_CASE("a rod that slides on the ground stops where Coulomb says") {
    Scene scene = rod_scene(cord, lying + "velocity: [2, 0, 0]", "", level_ground);
    CHECK(nodes_of(scene.run_to(40))[10].x - 0.25 == Approx(2 * 2 / (2 * 0.5 * g)).epsilon(0.01));
}

TEST_CASE("a belt takes a rod along as fast as friction can") {
    Scene scene = rod_scene(
        cord, lying, "",
        "belt: {type: collider, shape: {type: box, size: [9, 1, 1], position: [0, -0.5, 0]}, friction: 0.5,"
        " position: {keys: [{time: 0, value: [0, 0, 0]}, {time: 1, value: [1, 0, 0]}]}}");
    CHECK(scene.run_to(6).column("it", "vx")[10] == Approx(0.5 * g * 0.1).epsilon(0.01));
    CHECK(scene.run_to(30).column("it", "vx")[10] == Approx(1).epsilon(1e-3));
}

TEST_CASE("a fast thin rod stops on a floor of two triangles, from either side") {
    const double side = GENERATE(1, -1);
    Scene scene(filled("{gravity: [0, #, 0], objects: {it: {type: rod, radius: 1e-4, points: [[-0.2, #, 0], "
                       "[0.2, #, 0.1]], velocity: [0, #, 0], damping: 10},"
                       " floor: {type: collider, shape: {type: mesh, file: floor.obj}}}}",
                       -side * g, 0.1 * side, 0.2 * side, -20 * side),
                {}, {{"floor.obj", "v -3 0 -3\nv -3 0 3\nv 3 0 3\nv 3 0 -3\nf 1 2 3\nf 1 3 4\n"}});
    for (int frame = 1; frame <= 60; ++frame) {
        CAPTURE(side, frame);
        for (const double y : scene.run_to(frame).column("it", "y")) REQUIRE(y * side > 0);
    }
    CHECK(scene.statistic("it", "centroid_y") * side == Approx(1e-4).epsilon(0.05));
}

TEST_CASE("a rope over a post holds loads up to the capstan's ratio, and beyond it slips as that says",
          "[slow]") {
    const Wire wire{.radius = 5e-4, .modulus = 1e9};
    const double share = GENERATE(0.9, 1.3), ratio = std::exp(0.3 * pi), heavy = 0.2 * share * ratio;
    constexpr double bend = 0.0506, drop = 0.2;
    Line points = sampled(60, 0, pi, [&](double angle) {
        return Vec3{std::cos(angle), std::sin(angle), 0} * bend;
    });
    points.insert(points.begin(), {bend, -drop, 0});
    points.push_back({-bend, -drop, 0});
    const auto load = [&](double mass, double x) {
        return filled("{type: rigid, shape: {type: sphere, radius: 0.02}, mass: #, position: [#, #, 0]}",
                      mass, x, -drop - 0.02);
    };
    // The loads are eased on, since a jerk would let the rope slip.
    const auto eased = [](const std::string& name, double mass) {
        return filled("objects.#.force=#", name, eased_to(Vec3{0, -mass * g, 0}, 0.25));
    };
    Scene scene(
        filled(
            "{# objects: {it: {#, points: #, segments: 80, friction: 0.3,"
            " start: {type: pinned, follow: {object: heavy}}, end: {type: pinned, follow: {object: light}}},"
            " heavy: #, light: #, post: {type: collider, shape: {type: cylinder, radius: 0.05, height: 0.2},"
            " rotation: {euler_deg: [90, 0, 0]}, friction: 0.3}}}",
            weightless, wire, points, load(heavy, bend), load(0.2, -bend)),
        {eased("heavy", heavy), eased("light", 0.2)});
    const auto at = [&](int frame) { return scene.run_to(frame).column("heavy", "y")[0]; };
    const double first = at(18), second = at(27), third = at(36);
    if (share < 1) {
        CHECK(at(60) - first == near(0, 3e-4));
    } else {
        const double acceleration = -(third - 2 * second + first) / (0.15 * 0.15);
        CHECK(heavy * (g - acceleration) / (0.2 * (g + acceleration)) == Approx(ratio).epsilon(0.02));
    }
}

TEST_CASE(
    "a rope over the edge of a table stays if little of it hangs, or runs off, and never cuts the edge") {
    const Wire wire{.radius = 0.002, .modulus = 1e6};
    const double overhang = GENERATE(0.1, 0.3);
    Scene scene = rod_scene(
        wire,
        filled("points: [[#, 0.002, 0], [#, 0.002, 0]], segments: 50, damping: 2", overhang - 0.5, overhang),
        "",
        "table: {type: collider, shape: {type: box, size: [1, 0.2, 1]}, position: [-0.5, -0.1, 0], friction: "
        "0.5}");
    const double scale = wire.weight() * 0.5 * 0.5, energy = whole_energy(scene);
    for (int frame = 1; frame <= 70; ++frame) {
        CAPTURE(frame);
        const Line nodes = nodes_of(scene.run_to(frame));
        REQUIRE(passes_through(nodes, scene.object("table").mesh()) == 0);
        REQUIRE(least_distance(nodes, {{0, 0, -1}, {0, 0, 1}}) > 0.8 * wire.radius);
        REQUIRE(whole_energy(scene) < energy + 1e-4 * scale);
    }
    if (overhang < 0.2) {
        // The jerk of the falling end has dragged it a little.
        const double reached = nodes_of(scene).front().x;
        CHECK(reached == near(overhang - 0.5, 0.01));
        CHECK(nodes_of(scene.run_to(100)).front().x == near(reached, 1e-5));
        CHECK(nodes_of(scene).back().y < -0.8 * overhang);
    } else {
        CHECK(bounds_of(nodes_of(scene)).high.y < -0.2);
    }
}

const Wire fibre{.radius = 4e-5, .modulus = 4e9, .density = 1300};

/// The rod "it" flies down, along z, at what lies along x. The two meet between nodes.
Scene flight_at(const std::string& target, double speed, const std::string& keys = "") {
    return rod_scene(
        fibre,
        filled("points: [[0.013, 0.03, -1.02], [0.013, 0.03, 0.98]], segments: 40, velocity: [0, #, 0], #",
               -speed, keys),
        weightless, "target: " + target);
}

bool is_caught(const Scene& scene, const Line& target) {
    return linking_number(closed(nodes_of(scene), {0, 0, 9}, {0, -9, 0}),
                          closed(target, {9, 0, 0}, {0, 9, 0})) != 0;
}

TEST_CASE(
    "a hair that flies thousands of its widths in a step is caught by another, unless it is told not to") {
    const double speed = GENERATE(3.0, 15.0);
    const bool collides = GENERATE(true, false);
    Scene scene =
        flight_at(filled("{#, points: [[-0.5, 0, 0], [0.5, 0, 0]], start: pinned, end: pinned}", fibre),
                  speed, filled("self_collision: #", collides));
    const double energy = whole_energy(scene);
    for (int frame = 1; frame * speed < 0.8 * 60; ++frame) {
        CAPTURE(speed, frame);
        scene.run_to(frame);
        REQUIRE(is_caught(scene, nodes_of(scene, "target")) == collides);
        REQUIRE(whole_energy(scene) < 1.005 * energy);
    }
}

TEST_CASE("so is it by a bar that is as thin") {
    const double speed = GENERATE(3.0, 15.0);
    const std::string shape = GENERATE("capsule, radius: 1e-4, length: 1",
                                       "cylinder, radius: 1e-4, height: 1", "box, size: [2e-4, 1, 2e-4]");
    Scene scene = flight_at(
        filled("{type: collider, shape: {type: #}, rotation: {euler_deg: [0, 0, 90]}}", shape), speed);
    const double energy = whole_energy(scene);
    for (int frame = 1; frame * speed < 0.8 * 60; ++frame) {
        CAPTURE(shape, speed, frame);
        REQUIRE(is_caught(scene.run_to(frame), {{-0.5, 0, 0}, {0.5, 0, 0}}));
        REQUIRE(whole_energy(scene) < 1.005 * energy);
    }
}

TEST_CASE("a thin bar that sweeps through the place of a hair takes it along") {
    Scene scene = flight_at(
        "{type: collider, shape: {type: capsule, radius: 1e-4, length: 1}, rotation: {euler_deg: [0, 0, 90]},"
        " position: {keys: [{time: 0, value: [0, 0, 0]}, {time: 0.1, value: [0, 1, 0]}]}}",
        0);
    for (int frame = 1; frame <= 4; ++frame)
        REQUIRE(is_caught(scene.run_to(frame), {{-0.5, frame / 6.0, 0}, {0.5, frame / 6.0, 0}}));
}

TEST_CASE("two cords that are pulled across each other stay hooked, and bear the same tension") {
    const Wire wire{.radius = 0.002, .modulus = 1e7};
    Scene scene = rod_scene(
        wire,
        filled("points: [[0, 0.005, -0.2], [0, 0.005, 0.2]], segments: 41, damping: 50, friction: 0,"
               " start: {type: pinned, offset: #}, end: {type: pinned, offset: #}",
               eased_to(Vec3{0, -0.1, 0}, 0.2), eased_to(Vec3{0, -0.1, 0}, 0.2)),
        weightless,
        filled("target: {#, points: [[-0.2, 0, 0], [0.2, 0, 0]], segments: 41, damping: 50, friction: 0,"
               " start: pinned, end: pinned}",
               wire));
    scene.run_to(30);
    CHECK(is_caught(scene, nodes_of(scene, "target")));
    CHECK(least_distance(nodes_of(scene), nodes_of(scene, "target")) ==
          Approx(2 * wire.radius).epsilon(0.05));
    // Each is a V, whose tip is rounded over a segment.
    const double tension = wire.stretching() * (std::hypot(0.2, (0.095 + 2 * wire.radius) / 2) / 0.2 - 1);
    CHECK(scene.column("it", "tension")[10] == Approx(tension).epsilon(0.06));
    CHECK(scene.column("target", "tension")[10] == Approx(scene.column("it", "tension")[10]).epsilon(0.005));
}

TEST_CASE("an overhand knot that is pulled tight stays a knot, and without self-collision comes out",
          "[slow]") {
    const auto [friction, collides] = GENERATE(table<double, bool>({{0, true}, {0.4, true}, {0, false}}));
    const Wire wire{.radius = 0.004, .modulus = 1e6};
    const Line trefoil = sampled(200, pi + 0.4, 3 * pi - 0.4, [](double t) {
        return Vec3{std::sin(t) + 2 * std::sin(2 * t), std::cos(t) - 2 * std::cos(2 * t), -std::sin(3 * t)} *
               0.02;
    });
    double whole = 0;
    for (std::size_t node = 1; node < trefoil.size(); ++node)
        whole += distance(trefoil[node], trefoil[node - 1]);
    // A tight overhand knot takes up ten diameters, so this stretches the rope.
    const Vec3 reach{(whole - 6 * 2 * wire.radius) / 2, trefoil[0].y, 0}, pull = reach - trefoil[0];
    Scene scene = rod_scene(wire,
                            filled("points: #, segments: 90, friction: #, self_collision: #, damping: 10,"
                                   " start: {type: pinned, offset: #}, end: {type: pinned, offset: #}",
                                   trefoil, friction, collides, eased_to(pull, 0.8),
                                   eased_to(Vec3{-pull.x, pull.y, -pull.z}, 0.8)),
                            weightless);
    const auto determinant = [&] {
        return knot_determinant(closed(nodes_of(scene), {-1, 0, 0}, {0, -1, 0}));
    };
    REQUIRE(determinant() == 3);
    for (int frame = 1; frame <= 70 && collides; ++frame) {
        CAPTURE(friction, frame);
        const Line nodes = nodes_of(scene.run_to(frame));
        REQUIRE(determinant() == 3);
        REQUIRE(least_distance(nodes, nodes, 3) > 0.8 * 2 * wire.radius);
    }
    const double strain = scene.run_to(70).column("it", "tension")[5] / wire.stretching();
    CHECK(determinant() == (collides ? 3 : 1));
    CHECK((strain > 0.02) == collides);
}

TEST_CASE("a twisted cord that goes slack coils round itself, and its twist and writhe add up to the turns",
          "[slow]") {
    const Wire wire{.radius = 0.003, .modulus = 1e7};
    Scene scene = rod_scene(
        wire,
        filled("points: [[0, 0, 0], [0.5, 0, 0]], segments: 50, damping: 20, friction: 0.1, start: clamped,"
               " end: {type: clamped, twist_deg: #, offset: #}",
               eased_to(4 * 360.0, 0.6), eased_to(Vec3{-0.3, 0, 0}, 0.6)));
    for (int frame = 36; frame <= 60; frame += 6) {
        const Line nodes = nodes_of(scene.run_to(frame));
        const std::vector<double> twist = scene.column("it", "twist");
        const double turns =
            (std::accumulate(twist.begin(), twist.end(), 0.0) - (twist.front() + twist.back()) / 2) * 0.01 /
            (2 * pi);
        CAPTURE(frame, turns);
        REQUIRE(turns + writhe(closed(nodes, {1, 0, 0}, {0, 9, 0})) == near(4, 0.02));
        REQUIRE(turns < 2.5);
        REQUIRE(least_distance(nodes, nodes, 2) > 0.8 * 2 * wire.radius);
    }
    CHECK(least_distance(nodes_of(scene), nodes_of(scene), 2) == Approx(2 * wire.radius).epsilon(0.05));
}

TEST_CASE("a rod shares its momentum with what it hits") {
    const std::string other = GENERATE("rigid, shape: {type: sphere, radius: 0.05}, mass: 0.001",
                                       "rigid, shape: {type: box, size: [0.1, 0.1, 0.1]}, mass: 5",
                                       "cloth, shape: {type: grid, size: [0.3, 0.3], resolution: [6, 6]}",
                                       "soft, shape: {type: box, size: [0.1, 0.1, 0.1]}, element_size: 0.1",
                                       "rod, points: [[0, 0, -0.2], [0, 0, 0.2]]");
    Scene scene = rod_scene({.modulus = 1e8},
                            "points: [[-0.2, 0.07, 0.01], [0.21, 0.07, 0.01]], velocity: [0.1, -1, 0]",
                            weightless, "other: {type: " + other + "}");
    const Vec3 momentum = momentum_of(scene, "it");
    const double energy = whole_energy(scene);
    for (int frame = 1; frame <= 12; ++frame) {
        CAPTURE(other, frame);
        scene.run_to(frame);
        REQUIRE(distance(momentum_of(scene, "it") + momentum_of(scene, "other"), momentum) <
                1e-4 * length(momentum));
        REQUIRE(whole_energy(scene) < 1.005 * energy);
    }
    CHECK(-momentum_of(scene, "other").y > 0.02 * length(momentum));
}

TEST_CASE("two bodies that a cord joins share their momentum as it comes taut, and gain no energy") {
    const std::string ball = "type: rigid, shape: {type: sphere, radius: 0.05}";
    Scene scene = rod_scene(
        cord,
        "points: [[0.05, 0, 0], [0.25, 0.1, 0], [0.45, 0, 0]], start: {type: pinned, follow: {object: a}},"
        " end: {type: clamped, follow: {object: b}}",
        weightless,
        filled("a: {#, mass: 1, velocity: [-1, 0, 0.3]}, b: {#, mass: 3, position: [0.5, 0, 0]}", ball,
               ball));
    const auto whole = [&] {
        return momentum_of(scene, "it") + momentum_of(scene, "a") + momentum_of(scene, "b");
    };
    const Vec3 momentum = whole();
    const double energy = whole_energy(scene);
    for (int frame = 1; frame <= 40; ++frame) {
        CAPTURE(frame);
        REQUIRE(whole_energy(scene.run_to(frame)) < 1.005 * energy);
        REQUIRE(distance(whole(), momentum) < 1e-4 * length(momentum));
    }
    CHECK(momentum_of(scene, "b").x < -0.5);
}

TEST_CASE("a plank that lies on two taut cords weighs them down as their tension says") {
    const Wire wire{.radius = 0.001, .modulus = 1e9};
    const auto taut = [](double z) {
        return filled(
            "points: [[-0.5, 0, #], [0.495, 0, #]], segments: 40, damping: 40, start: pinned,"
            " end: {type: pinned, offset: #}",
            z, z, eased_to(Vec3{0.005, 0, 0}, 0.02));
    };
    Scene scene =
        rod_scene(wire, taut(-0.1), "",
                  filled("second: {#, #}, plank: {type: rigid, shape: {type: box, size: [0.1, 0.02, 0.3]},"
                         " mass: 0.2, position: [0, 0.011, 0], linear_damping: 40, angular_damping: 40}",
                         wire, taut(0.1)));
    const double sag = 0.011 - scene.run_to(50).column("plank", "y")[0];
    const double moment = 0.2 * g / 4 * 0.45 + wire.weight() * 0.45 * 0.55 / 2;
    CHECK(sag == Approx(moment / scene.column("it", "tension")[5]).epsilon(0.03));
}

}  // namespace
}  // namespace sim::test
