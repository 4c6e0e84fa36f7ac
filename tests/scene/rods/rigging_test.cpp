// Rods under heavy loads, among bodies that are jointed or light, and on cloth and soft bodies.
#include "rods.hpp"

namespace sim::test {
namespace {

const Wire steel_wire{.radius = 0.006, .modulus = 2e11, .density = 7850};
const std::string floor_below = "floor: {type: collider, shape: plane},";

/// J above the first.
double greatest_gain(Scene& scene, int frames) {
    const double first = whole_energy(scene);
    double gain = 0;
    for (int frame = 1; frame <= frames; ++frame) gain = max(gain, whole_energy(scene.run_to(frame)) - first);
    return gain;
}

std::string tied_to(const std::string& body) { return "{type: pinned, follow: {object: " + body + "}}"; }

TEST_CASE("a load that is hung on a cable from a locked boom rings up to twice its weight, and no more") {
    const double boom_mass = GENERATE(2, 200), load = 500;
    Scene scene = rod_scene(
        steel_wire,
        filled("points: [[3.85, 3, 0], [3.85, 0.6, 0]], segments: 12, start: #, end: #", tied_to("boom"),
               tied_to("load")),
        "",
        filled(
            "boom: {type: rigid, shape: {type: box, size: [4, 0.18, 0.18]}, mass: #, position: [2, 3.09, 0]},"
            "luff: {type: joint, kind: hinge, bodies: [boom], anchor: [0, 3.09, 0], axis: [0, 0, 1], motor: "
            "{max_torque: 1e5, speed: 0}},"
            "load: {type: rigid, shape: {type: sphere, radius: 0.3}, mass: #, position: [3.85, 0.3, 0]}",
            boom_mass, load));
    double greatest = 0;
    for (int frame = 1; frame <= 45; ++frame)
        greatest = max(greatest, scene.run_to(frame).statistic("it", "max_tension"));
    CHECK(greatest == Approx(2 * load * g).epsilon(0.05));
}

TEST_CASE("a drum winds a rope up under the weight of its load alone", "[slow]") {
    const Wire rope{.modulus = 1e8};
    Scene scene = rod_scene(
        rope,
        filled("points: [[0.105, 0, 0], [0.105, -1, 0]], segments: 40, friction: 1, start: #, end: #",
               tied_to("drum"), tied_to("load")),
        "",
        filled("drum: {type: rigid, shape: {type: cylinder, radius: 0.1, height: 0.4}, rotation: {euler_deg: "
               "[90, 0, 0]}, mass: 20, friction: 1},"
               "axle: {type: joint, kind: hinge, bodies: [drum], axis: [0, 0, 1], motor: {speed: #}},"
               "load: {type: rigid, shape: {type: sphere, radius: 0.03}, mass: 10, position: [0.105, -1, 0], "
               "linear_damping: 0}",
               eased_to(6.0, 0.5)));
    // The load bobs on the rope by a centimetre.
    const double height = scene.run_to(30).column("load", "y")[0];
    CHECK(scene.run_to(70).column("load", "y")[0] - height == Approx(6 * 0.105 * 40 / 60).margin(0.025));
    CHECK(scene.statistic("it", "max_tension") < 1.6 * 10 * g);
}

TEST_CASE("two loads over a light pulley move as in Atwood's machine", "[slow]") {
    const double pulley = GENERATE(0.002, 2.0), out = 0.1006;
    Line line = sampled(32, 0, pi, [&](double angle) {
        return Vec3{out * std::cos(angle), out * std::sin(angle), 0};
    });
    line.insert(line.begin(), {out, -0.3, 0});
    line.push_back({-out, -1, 0});
    const std::string ball = "type: rigid, shape: {type: sphere, radius: 0.03}";
    Scene scene = rod_scene(
        {.radius = 0.0005, .modulus = 1e10},
        filled("points: #, segments: 100, friction: 0.8, start: #, end: #", line, tied_to("heavy"),
               tied_to("light")),
        "",
        filled("pulley: {type: rigid, shape: {type: cylinder, radius: 0.1, height: 0.1}, rotation: "
               "{euler_deg: [90, 0, 0]}, mass: #, friction: 0.8},"
               "axle: {type: joint, kind: hinge, bodies: [pulley], axis: [0, 0, 1]},"
               "heavy: {#, mass: 3, position: [#, -0.3, 0]}, light: {#, mass: 2, position: [#, -1, 0]}",
               pulley, ball, out, ball, -out));
    CHECK(greatest_gain(scene, 36) < 0.01);
    const double risen = (scene.column("light", "y")[0] + 1 - 0.3 - scene.column("heavy", "y")[0]) / 2;
    CHECK(risen == Approx(g / (5 + pulley / 2) * square(0.6) / 2).epsilon(0.06));
}

TEST_CASE("a load that swings by a light hook gains no energy", "[slow]") {
    Scene scene = rod_scene(
        {.radius = 0.003, .modulus = 3e9},
        "points: [[0, 0, 0], [0.6, -0.8, 0]], segments: 10, start: pinned, end: " + tied_to("hook"), "",
        "hook: {type: rigid, shape: {type: sphere, radius: 0.025}, mass: 0.01, position: [0.615, -0.82, 0]},"
        "load: {type: rigid, shape: {type: sphere, radius: 0.05}, mass: 50, position: [0.69, -0.92, 0]},"
        "eye: {type: joint, kind: ball, bodies: [hook, load], anchor: [0.63, -0.84, 0]}");
    CHECK(greatest_gain(scene, 240) < 0.1);  // of a swing of 110 J
}

TEST_CASE("a steel bar of segments that are shorter than it is thick swings with its bob") {
    const int segments = GENERATE(20, 100);
    Scene scene = rod_scene(
        {.radius = 0.02, .modulus = 2e11, .density = 7850},
        filled("points: [[0, 0, 0], [0.18, -0.24, 0]], segments: #, start: pinned, end: #", segments,
               tied_to("bob")),
        "", "bob: {type: rigid, shape: {type: sphere, radius: 0.05}, mass: 5, position: [0.21, -0.28, 0]}");
    CHECK(greatest_gain(scene, 20) < 0.01);
    CHECK(scene.column("bob", "x")[0] < 0);
}

TEST_CASE("a heavy crate that lands on two ropes stays on them") {
    const Wire rope{.modulus = 1e8};
    Scene scene =
        rod_scene(rope, "points: [[-0.5, 0.005, 0.1], [0.5, 0.005, 0.1]]", "",
                  floor_below + filled("other: {#, points: [[-0.5, 0.005, -0.1], [0.5, 0.005, -0.1]]},"
                                       "crate: {type: rigid, shape: {type: box, size: [0.3, 0.1, 0.3]}, "
                                       "mass: 1000, position: [0, 0.1, 0]}",
                                       rope));
    for (int frame = 15; frame <= 40; ++frame)
        CHECK(scene.run_to(frame).column("crate", "y")[0] == Approx(0.06).margin(1e-5));
}

TEST_CASE(
    "a ring slides down a taut cable as on a slope, though it is a tenth as wide as a segment is long") {
    Scene scene =
        rod_scene({.modulus = 2e11, .density = 7850},
                  "points: [[0, 0, 0], [10, 0, 0]], segments: 50, friction: 0, start: pinned, end: pinned",
                  "gravity: [3, -9, 0],",
                  "ring: {type: rigid, shape: {type: difference, shapes: [{type: cylinder, radius: 0.04, "
                  "height: 0.02}, {type: cylinder, radius: 0.02, "
                  "height: 0.04}]}, rotation: {euler_deg: [0, 0, 90]}, mass: 1, position: [0.3, -0.0149, 0], "
                  "friction: 0}");
    scene.run_to(60);
    // The cable sags a little, and so steepens the start.
    CHECK(scene.column("ring", "x")[0] == Approx(0.3 + 3.0 / 2).epsilon(0.08));
    CHECK(scene.column("ring", "y")[0] > -0.1);
}

TEST_CASE("a steel bar that falls on a rug, a hammock or jelly gains no energy", "[slow]") {
    const std::string grid = "type: cloth, shape: {type: grid, size: [0.6, 0.6], resolution: [11, 11]}";
    const std::string other = GENERATE_COPY(
        grid + ", position: [0, 0.003, 0]",
        grid + ", position: [0, 0.1, 0], solver: implicit, pins: [{vertices: [0, 10, 110, 120]}]",
        std::string("type: soft, shape: {type: box, size: [0.1, 0.1, 0.1]}, position: [0, 0.05, 0], "
                    "element_size: 0.04"));
    Scene scene = rod_scene({.radius = 0.01, .modulus = 2e11, .density = 7850},
                            "points: [[-0.15, 0.15, 0.01], [0.15, 0.15, 0.02]], segments: 6", "",
                            floor_below + "other: {" + other + "}");
    CHECK(greatest_gain(scene, 20) < 1e-3);
    CHECK(nodes_of(scene)[3].y > 0.012);
}

TEST_CASE("a rod that is tied to a cloth or a soft body shares its momentum with it") {
    const std::string other = GENERATE(
        "cloth, shape: {type: grid, size: [0.2, 0.2], resolution: [7, 7]}",
        "soft, shape: {type: box, size: [0.02, 0.02, 0.02]}, position: [0, -0.01, 0], element_size: 0.02");
    Scene scene =
        rod_scene({.radius = 0.002, .modulus = 1e7},
                  "points: [[0, 0, 0], [0, 0.4, 0]], velocity: [0, 0.2, 0], start: " + tied_to("other"),
                  weightless, "other: {type: " + other + "}");
    const double first = momentum_of(scene, "it").y;
    scene.run_to(15);
    CHECK(momentum_of(scene, "other").y > 0.2 * first);
    CHECK(momentum_of(scene, "other").y + momentum_of(scene, "it").y == Approx(first).epsilon(0.01));
}

TEST_CASE("strands that grow on a thrown and spinning body start with its motion") {
    Scene scene = rod_scene({.radius = 1e-4}, "grow: {object: ball, count: 5, length: 0.1}", weightless,
                            "ball: {type: rigid, shape: {type: sphere, radius: 0.1}, velocity: [10, 0, 0], "
                            "angular_velocity: [0, 0, 3]}");
    const Line nodes = nodes_of(scene);
    for (std::size_t node = 0; node < nodes.size(); ++node)
        CHECK(scene.column("it", "vx")[node] == Approx(10 - 3 * nodes[node].y));
}

}  // namespace
}  // namespace sim::test
