// Rods that touch nothing, against the closed forms of beams, shafts, springs and cables.
#include <cmath>

#include "rods.hpp"

namespace sim::test {
namespace {

/// Of the default wire, its lowest vibration as a cantilever has 111 rad/s, and it sags by a millimetre.
constexpr double beam_length = 0.5;
const std::string beam = "points: [[0, 0, 0], [0.5, 0, 0]],";

TEST_CASE("a cantilever has the sag, the curvature and the energy of Euler and Bernoulli") {
    const Wire wire;
    Scene scene = rod_scene(wire, beam + "start: clamped, segments: 40, damping: 220");
    const double load = wire.weight() / wire.bending(), l = beam_length;
    const Line nodes = nodes_of(scene.run_to(15));
    const std::vector<double> curvature = scene.column("it", "curvature");
    REQUIRE(nodes.size() == 41);
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const double x = l * static_cast<double>(node) / 40;
        CHECK(-nodes[node].y ==
              near(load * x * x * (6 * l * l - 4 * l * x + x * x) / 24, 1e-3 * load * std::pow(l, 4) / 8));
        CHECK(curvature[node] == near(load * square(l - x) / 2, 1e-3 * load * l * l / 2));
    }
    CHECK(scene.statistic("it", "elastic_energy") ==
          Approx(wire.weight() * load * std::pow(l, 5) / 40).epsilon(0.003));
}

TEST_CASE("a cantilever's error falls with the square of its segments, at either end and in any direction") {
    const Wire wire;
    const Vec3 along = normalized(GENERATE(Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 1, 0}, Vec3{2, -3, 6}));
    const std::string held = GENERATE("start", "end");
    const Vec3 down = any_perpendicular(along);
    const auto error_with = [&](int segments) {
        Scene scene = rod_scene(wire,
                                filled("points: [[0, 0, 0], #], #: clamped, segments: #, damping: 220",
                                       along * beam_length, held, segments),
                                filled("gravity: #,", down * g));
        const Line nodes = nodes_of(scene.run_to(15));
        return dot(held == "start" ? nodes.back() : nodes.front(), down) /
                   (wire.weight() * std::pow(beam_length, 4) / (8 * wire.bending())) -
               1;
    };
    const double coarse = error_with(5);
    CHECK(abs(coarse) < 0.05);
    CHECK(coarse / error_with(10) == near(4, 0.1));
}

TEST_CASE("a beam that is held at both ends sags as its supports say") {
    const auto [start, end, share] =
        GENERATE(table<std::string, std::string, double>({{"pinned", "pinned", 5.0 / 384},
                                                          {"clamped", "pinned", 1.0 / 192},
                                                          {"clamped", "clamped", 1.0 / 384}}));
    const Wire wire;
    Scene scene = rod_scene(wire, beam + filled("start: #, end: #, segments: 60, damping: 600", start, end));
    CHECK(-nodes_of(scene.run_to(10))[30].y ==
          Approx(share * wire.weight() * std::pow(beam_length, 4) / wire.bending()).epsilon(0.005));
}

/// The tip of a cantilever of unit length with θ'' = −load × (1 − s) cos θ, by shooting from that tip.
Vec3 tip_of_heavy_elastica(double load) {
    constexpr int steps = 4000;
    Vec3 tip;
    double low = 0, high = pi / 2;
    while (high - low > 1e-9) {
        double angle = (low + high) / 2, bend = 0;
        tip = {};
        for (int step = 0; step < steps; ++step) {
            angle -= bend / (2 * steps);
            tip += Vec3{std::cos(angle), -std::sin(angle), 0} / steps;
            bend += load * (step + 0.5) / steps * std::cos(angle) / steps;
            angle -= bend / (2 * steps);
        }
        (angle > 0 ? high : low) = (low + high) / 2;
    }
    return tip;
}

TEST_CASE("a limp cantilever droops as the heavy elastica") {
    const Wire wire{.radius = 0.001, .modulus = GENERATE(2e9, 2e8)};
    Scene scene = rod_scene(wire, beam + "start: clamped, segments: 50, damping: 16");
    const Vec3 tip = tip_of_heavy_elastica(wire.weight() * std::pow(beam_length, 3) / wire.bending());
    CHECK(distance(nodes_of(scene.run_to(150)).back() / beam_length, tip) < 0.001);
}

TEST_CASE("a beam vibrates at the lowest frequency of its supports, and goes on") {
    const auto [supports, root] =
        GENERATE(table<std::string, double>({{"start: clamped", 1.8751},
                                             {"start: pinned, end: pinned", pi},
                                             {"start: clamped, end: clamped", 4.7300}}));
    const Wire wire;
    const double period = 2 * pi / (square(root / beam_length) * sqrt(wire.bending() / wire.line_density()));
    Scene scene = rod_scene(wire, beam + "segments: 40, " + supports, filled("time: {fps: #},", 24 / period));
    const Swing swing = swing_of(scene, 6 * 24, [&] { return scene.statistic("it", "potential_energy"); });
    CHECK(swing.period == Approx(period).epsilon(0.01));
    CHECK(swing.last_size == Approx(swing.first_size).epsilon(0.03));
}

TEST_CASE("a hanging bar rings along its length as sound crosses it four times") {
    const Wire wire{.modulus = 1e6};
    Scene scene = rod_scene(wire, "points: [[0, 0, 0], [0, -1, 0]], start: pinned", "time: {fps: 200},");
    CHECK(swing_of(scene, 100, [&] { return scene.statistic("it", "potential_energy"); }).period ==
          Approx(4 / sqrt(wire.modulus / wire.density)).epsilon(0.01));
}

TEST_CASE("what hangs from a pin swings as a stick if it is stiff, and as Bernoulli's chain if it is limp") {
    // The chain has half the first root of the Bessel function J₀.
    const auto [wire, factor] = GENERATE(table<Wire, double>(
        {{Wire{.modulus = 2e11}, sqrt(1.5)}, {Wire{.radius = 1e-4, .modulus = 1e8}, 2.4048 / 2}}));
    Scene scene = rod_scene(wire, "points: [[0, 0, 0], [0.02, -1, 0]], start: pinned, segments: 30");
    const Swing swing = swing_of(scene, 400, [&] { return scene.statistic("it", "centroid_x"); });
    CHECK(swing.period == Approx(2 * pi / (factor * sqrt(g))).epsilon(0.004));
    CHECK(swing.last_size == Approx(swing.first_size).epsilon(0.02));
}

TEST_CASE("a stick that falls from the level keeps its energy, and is as fast at the bottom as that says") {
    const Wire wire{.modulus = 2e11};
    Scene scene = rod_scene(wire, beam + "start: pinned");
    const double released = wire.weight() * beam_length * beam_length / 2;
    double fastest = 0;
    for (int frame = 1; frame <= 90; ++frame) {
        REQUIRE(whole_energy(scene.run_to(frame)) == near(0, 0.01 * released));
        fastest = max(fastest, abs(scene.column("it", "vx").back()));
    }
    CHECK(fastest == Approx(sqrt(3 * g * beam_length)).epsilon(0.01));
}

TEST_CASE("a limp rod that topples folds back over its clamp, and gains no energy") {
    const int segments = GENERATE(3, 10, 30);
    Scene scene = rod_scene(
        {.radius = 5e-4, .modulus = 1e6},
        filled("points: [[0, 0, 0], [0.1, 0.5, 0]], segments: #, start: clamped, velocity: [0, 0, 0.3]",
               segments));
    const double energy = whole_energy(scene);
    double lowest = 0;
    for (int frame = 1; frame <= 60; ++frame) {
        CAPTURE(segments, frame);
        REQUIRE(whole_energy(scene.run_to(frame)) < 1.005 * energy);
        lowest = min(lowest, nodes_of(scene).back().y);
    }
    CHECK(lowest < -0.4);
}

TEST_CASE("a shaft that is twisted past a full turn has an even twist, and the energy of that") {
    // Tension keeps it straight beyond the two turns at which a slack one writhes.
    const auto [degrees, strain] = GENERATE(table<double, double>({{540, 0}, {-540, 0}, {1800, 0.004}}));
    const Wire wire{.radius = 5e-4, .poisson = GENERATE(0.2, 0.45)};
    const bool is_start = GENERATE(false, true);
    Scene scene = rod_scene(
        wire,
        beam + filled("#: {type: clamped, twist_deg: #}, #: {type: clamped, offset: #},"
                      " damping: 100",
                      is_start ? "start" : "end", eased_to(degrees, 0.2), is_start ? "end" : "start",
                      eased_to(Vec3{(is_start ? 1 : -1) * strain * beam_length, 0, 0}, 0.1)),
        weightless);
    const double rate = radians(is_start ? -degrees : degrees) / beam_length;
    scene.run_to(24);
    for (const double twist : scene.column("it", "twist")) CHECK(twist == Approx(rate).epsilon(0.002));
    // Each end gives by a two-thousandth of a segment's stretch.
    for (const double tension : scene.column("it", "tension"))
        CHECK(tension == Approx(wire.stretching() * strain).epsilon(1e-4).margin(1e-3));
    CHECK(scene.statistic("it", "elastic_energy") ==
          Approx((wire.twisting() * rate * rate + wire.stretching() * strain * strain) * beam_length / 2)
              .epsilon(0.002));
}

TEST_CASE("a damped cord that is held taut comes to rest, at its ends too") {
    Scene scene = rod_scene({.modulus = 1e8},
                            beam + "start: clamped, end: {type: pinned, offset: [0.005, 0, 0]}, damping: 100",
                            weightless);
    for (const double velocity : scene.run_to(40).column("it", "vx")) REQUIRE(velocity == near(0, 1e-5));
}

TEST_CASE("a pinned end lets twist out") {
    Scene scene = rod_scene({},
                            beam + filled("start: {type: clamped, twist_deg: #}, end: pinned, damping: 100",
                                          eased_to(720.0, 0.2)),
                            weightless);
    for (const double twist : scene.run_to(24).column("it", "twist")) CHECK(twist == near(0, 1e-4));
}

TEST_CASE("a bent rod that its clamp turns goes round like a crank") {
    const Line points{{0, 0, 0}, {0.1, 0, 0}, {0.1, 0.1, 0}};
    Scene scene =
        rod_scene({.radius = 0.002},
                  filled("points: #, segments: 10, start: {type: clamped, twist_deg: #}, damping: 200",
                         points, eased_to(450.0, 0.4)),
                  weightless);
    CHECK(distance(nodes_of(scene.run_to(36)).back(), Vec3{0.1, 0, 0.1}) < 1e-5);
}

TEST_CASE("a strut that is pushed together buckles, and bears Euler's load") {
    const auto [support, waves] = GENERATE(table<std::string, double>({{"pinned", 1}, {"clamped", 2}}));
    const Wire wire{.radius = 0.001};
    constexpr double shortening = 0.01;  // of its length
    Scene scene =
        rod_scene(wire,
                  beam + filled("segments: 60, start: #, end: {type: #, offset: #}, damping: 100", support,
                                support, eased_to(Vec3{-shortening * beam_length, 0, 0}, 0.5)),
                  "gravity: [0, -0.001, 0],");
    // The elastica adds half the shortening to the load.
    const double load = square(waves * pi / beam_length) * wire.bending() * (1 + shortening / 2);
    CHECK(-scene.run_to(60).column("it", "tension")[30] == Approx(load).epsilon(0.005));
    CHECK(abs(nodes_of(scene)[30].y) ==
          Approx(2 / pi * beam_length * sqrt(shortening - load / wire.stretching())).epsilon(0.01));
}

TEST_CASE("a column stands below Greenhill's height, and bends over above it") {
    const Wire wire{.radius = 0.001, .modulus = 1e8};
    const double share = GENERATE(0.96, 1.04),
                 height = share * std::cbrt(7.8373 * wire.bending() / wire.weight());
    Scene scene = rod_scene(
        wire, filled("points: [[0, 0, 0], [#, #, 0]], start: clamped, damping: 4", 1e-4 * height, height));
    const double lean = nodes_of(scene.run_to(360)).back().x / height;
    CHECK((share < 1 ? lean < 0.002 : lean > 0.3));
}

TEST_CASE("a coil rests in its shape, and is as stiff as a spring of its wire") {
    const Wire wire{.radius = 5e-4, .modulus = 2e11, .density = 7800};
    constexpr double radius = 0.01, pitch = 0.003, turns = 6, pull = 0.001;
    const double hand = GENERATE(1, -1), rise = pitch / (2 * pi);
    const Line coil = sampled(48 * 6, 0, 2 * pi * turns, [&](double angle) {
        return Vec3{radius * std::cos(angle), rise * angle, hand * radius * std::sin(angle)};
    });
    Scene scene = rod_scene(wire,
                            filled("points: #, start: clamped, end: {type: clamped, offset: #}, damping: 300",
                                   coil, eased_to(Vec3{0, pull, 0}, 0.05)),
                            weightless);
    CHECK(scene.statistic("it", "elastic_energy") < 1e-20);
    for (const double curvature : scene.column("it", "curvature"))
        CHECK(curvature == Approx(radius / (radius * radius + rise * rise)).epsilon(0.002));
    const double stiffness = wire.twisting() / (2 * pi * turns * std::pow(radius, 3));
    CHECK(scene.run_to(10).statistic("it", "elastic_energy") ==
          Approx(stiffness * pull * pull / 2).epsilon(0.015));
}

TEST_CASE("a disc that is clamped to a wire is a torsion pendulum, through many turns too") {
    const Wire wire{.radius = 5e-4, .modulus = 2e11, .density = 7800};
    const double amplitude = radians(GENERATE(10, 500)), inertia = 2 * square(0.03) / 2;
    const double frequency = sqrt(wire.twisting() / (0.5 * inertia));
    Scene scene = rod_scene(
        wire,
        "points: [[0, 0.5, 0], [0, 0, 0]], start: clamped, end: {type: clamped, follow: {object: disc}}", "",
        filled("disc: {type: rigid, shape: {type: cylinder, radius: 0.03, height: 0.02}, mass: 2,"
               " position: [0, -0.01, 0], angular_velocity: [0, #, 0]}",
               amplitude * frequency));
    double most_twist = 0;
    const Swing swing = swing_of(scene, 200, [&] {
        most_twist = max(most_twist, scene.column("it", "twist")[10]);
        return scene.statistic("disc", "angular_momentum_y");
    });
    CHECK(swing.period == Approx(2 * pi / frequency).epsilon(0.005));
    CHECK(swing.last_size == Approx(inertia * amplitude * frequency).epsilon(0.02));
    CHECK(most_twist == Approx(amplitude / 0.5).epsilon(0.01));
}

const std::string cable =
    "points: [[0, 2, 0], [0, 0, 0]], start: pinned, end: {type: pinned, follow: {object: load}},";

TEST_CASE("a cable carries a load of any mass with Hooke's stretch, and a tension that grows upward") {
    const Wire wire{.radius = 0.003, .modulus = 2e11, .density = 7800};
    const double mass = GENERATE(0.1, 1.0, 10.0, 2000.0), own = 2 * wire.line_density();
    Scene scene = rod_scene(wire, cable + "damping: 60", "",
                            filled("load: {type: rigid, shape: {type: sphere, radius: 0.1}, mass: #,"
                                   " position: [0, -0.1, 0], linear_damping: 60}",
                                   mass));
    const double stretch = (mass + own / 2) * g * 2 / wire.stretching();
    CHECK(-0.1 - scene.run_to(40).column("load", "y")[0] == Approx(stretch).epsilon(0.01));
    CHECK(scene.statistic("it", "length") - 2 == Approx(stretch).epsilon(0.01));
    const std::vector<double> tension = scene.column("it", "tension");
    for (const int node : {0, 5, 10, 20})
        CHECK(tension[node] == Approx((mass + own * (1 - node / 20.0)) * g).epsilon(0.005));
    CHECK(scene.statistic("it", "max_tension") == Approx((mass + own * 39 / 40) * g).epsilon(0.005));
}

TEST_CASE("a load bounces on a cord as on a spring with a third of the cord's mass, and goes on") {
    const Wire wire{.modulus = 1e7};
    Scene scene =
        rod_scene(wire, cable, "",
                  "load: {type: rigid, shape: {type: sphere, radius: 0.1}, mass: 2, position: [0, -0.1, 0]}");
    const Swing swing = swing_of(scene, 120, [&] { return scene.column("load", "y")[0]; });
    CHECK(swing.period ==
          Approx(2 * pi * sqrt((2 + 2 * wire.line_density() / 3) * 2 / wire.stretching())).epsilon(0.005));
    CHECK(swing.last_size == Approx(swing.first_size).epsilon(0.03));
}

TEST_CASE("a load that is a hundred thousand times its thread swings as a pendulum") {
    Scene scene = rod_scene({.radius = 1e-4, .modulus = 2e11}, cable, "",
                            "load: {type: rigid, shape: {type: sphere, radius: 0.001}, mass: 6,"
                            " position: [0, -0.001, 0], velocity: [0.1, 0, 0]}");
    const double length = 2.001 + 2 * 6 * g / (2e11 * pi * 1e-8);
    const Swing swing = swing_of(scene, 360, [&] { return scene.column("load", "x")[0]; });
    CHECK(swing.period == Approx(2 * pi * sqrt(length / g)).epsilon(0.005));
    CHECK(swing.last_size == Approx(0.1 * sqrt(length / g)).epsilon(0.02));
}

TEST_CASE("a rope whose ends are brought together hangs as a catenary, with its tension and curvature") {
    const Wire wire{.radius = 2e-4, .modulus = 1e8};
    constexpr double parameter = 0.8, span = 2;
    const double length = 2 * parameter * std::sinh(span / (2 * parameter));
    Scene scene =
        rod_scene(wire, filled("points: [[#, 0, 0], [#, 0, 0]], segments: 60, damping: 6,"
                               " start: pinned, end: {type: pinned, offset: #}",
                               -span / 2, length - span / 2, eased_to(Vec3{span - length, 0, 0}, 1)));
    const Line nodes = nodes_of(scene.run_to(300));
    const std::vector<double> tension = scene.column("it", "tension");
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const double height = parameter * std::cosh(nodes[node].x / parameter);
        CHECK(nodes[node].y == near(height - parameter * std::cosh(span / (2 * parameter)), 0.002));
        CHECK(tension[node] == Approx(wire.weight() * height).epsilon(0.005));
    }
    CHECK(scene.column("it", "curvature")[30] == Approx(1 / parameter).epsilon(0.005));
}

/// N/m on a cylinder across a flow of air, with White's coefficient.
double air_drag_on(const Wire& wire, double speed) {
    const double reynolds = 1.225 * speed * 2 * wire.radius / 1.81e-5;
    return 1.225 * speed * speed * wire.radius * (1 + 10 * std::pow(reynolds, -2.0 / 3));
}

TEST_CASE("a wind bends a cantilever by the drag of the flow across it") {
    const Wire wire;
    const double along = GENERATE(0, 7);
    Scene scene =
        rod_scene(wire, beam + filled("start: clamped, damping: 220, wind: [#, 0, 5]", along), weightless);
    CHECK(nodes_of(scene.run_to(15)).back().z ==
          Approx(air_drag_on(wire, 5) * std::pow(beam_length, 4) / (8 * wire.bending())).epsilon(0.01));
}

TEST_CASE("a fibre falls through still air at the speed at which drag bears it, level or upright") {
    const Wire wire{.radius = GENERATE(4e-6, 4e-5)};
    Scene level = rod_scene(wire, beam + "wind: [0, 0, 0]");
    CHECK(air_drag_on(wire, -level.run_to(60).column("it", "vy")[10]) ==
          Approx(wire.weight()).epsilon(0.002));
    Scene upright = rod_scene(wire, "points: [[0, 0, 0], [0, 1, 0]], wind: [0, 0, 0]");
    const double skin_friction = 1.5 * 1.81e-5;  // N per metre and m/s
    CHECK(upright.run_to(90).column("it", "vy")[10] == Approx(-wire.weight() / skin_friction).epsilon(0.002));
}

TEST_CASE("a cantilever swings alike at the origin and ten kilometres from it") {
    const auto tip_after_a_swing = [](const Vec3& root) {
        Scene scene = rod_scene({.modulus = 1e8},
                                filled("points: #, start: clamped", Line{root, root + Vec3{0.5, 0, 0}}));
        return nodes_of(scene.run_to(30)).back() - root;
    };
    CHECK(distance(tip_after_a_swing({1e4, -1e4, 1e4}), tip_after_a_swing({})) < 1e-5);
}

TEST_CASE("damping slows a rod as the exponential says") {
    Scene scene = rod_scene({}, beam + "velocity: [1, 2, 0], damping: 3", weightless);
    const Vec3 first = momentum_of(scene, "it");
    CHECK(distance(first, Vec3{1, 2, 0} * (Wire{}.line_density() * beam_length)) < 1e-12);
    CHECK(distance(momentum_of(scene.run_to(30), "it"), first * std::exp(-1.5)) < 1e-4 * length(first));
    CHECK(nodes_of(scene)[0].x == Approx((1 - std::exp(-1.5)) / 3).epsilon(1e-3));
}

TEST_CASE("however strong the damping, a rod sinks at gravity over it") {
    const double damping = GENERATE(1e2, 1e4, 1e6);
    Scene scene = rod_scene({}, beam + filled("damping: #", damping));
    const double before = nodes_of(scene.run_to(12))[0].y;
    CHECK((before - nodes_of(scene.run_to(18))[0].y) / 0.1 == Approx(g / damping).epsilon(1e-3));
}

}  // namespace
}  // namespace sim::test
