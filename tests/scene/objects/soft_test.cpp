// Soft bodies against closed forms.
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string>
#include <vector>

#include "support/one_result.hpp"
#include "support/scene.hpp"

namespace sim::scene {
namespace {

/// The soft body "it", which `changes` alter as `--set objects.it.CHANGE` would.
test::Scene soft_scene(const std::string& keys, std::vector<std::string> changes = {},
                       const std::string& others = "", const std::string& world = "") {
    for (std::string& change : changes) change.insert(0, "objects.it.");
    return test::Scene("{" + world + " objects: {it: {type: soft, " + keys + "}, " + others + "}}", changes);
}

/// The mean of a column over the vertices that started at a level along an axis.
class SoftSection {
public:
    SoftSection(const test::Scene& scene, const std::string& axis, double level) : scene_(scene) {
        const std::vector<double> places = scene.column("it", axis);
        for (std::size_t row = 0; row < places.size(); ++row) {
            if (abs(places[row] - level) < 1e-9) rows_.push_back(row);
        }
        REQUIRE_FALSE(rows_.empty());
    }

    double mean(const std::string& column) const {
        const std::vector<double> values = scene_.column("it", column);
        double sum = 0;
        for (const std::size_t row : rows_) sum += values[row];
        return sum / static_cast<double>(rows_.size());
    }

private:
    const test::Scene& scene_;
    std::vector<std::size_t> rows_;
};

/// 0.4 m long and 0.1 m square, down from the origin. Its lowest vibration along its length has 124 rad/s.
const std::string soft_bar =
    "shape: {type: box, size: [0.1, 0.4, 0.1]}, position: [0, -0.2, 0], element_size: 0.1,"
    " material: {youngs_modulus: 1e6, poisson_ratio: 0}, pins: [{inside: {type: plane, normal: [0, -1, "
    "0]}}],";
/// 1 m long, along x from a clamp at the origin.
const std::string soft_beam =
    "shape: {type: box, size: [1, 0.1, 0.1]}, position: [0.5, 0, 0], element_size: 0.1,"
    " material: {youngs_modulus: 1e8, poisson_ratio: 0}, pins: [{inside: {type: plane, normal: [1, 0, 0]}}],";
const std::string soft_block =
    "shape: {type: box, size: [0.2, 0.1, 0.2]}, position: [0, 0.05, 0], element_size: 0.1,";
const std::string soft_ground = "ground: {type: collider, shape: plane, friction: 0.5}";

std::string either_stepping() {
    return GENERATE(as<std::string>{}, "stepping=explicit", "stepping=implicit");
}

TEST_CASE("a hanging bar is stretched and stressed by its own weight") {
    const std::string stepping = either_stepping(), model = GENERATE("neo_hookean", "corotated", "stvk");
    CAPTURE(stepping, model);
    test::Scene scene = soft_scene(soft_bar + "damping: 200", {stepping, "material.model=" + model});
    const SoftSection end(scene, "y", -0.4), middle(scene, "y", -0.2);
    scene.run_to(8);
    CHECK(-0.4 - end.mean("y") == Approx(1000 * test::g * 0.4 * 0.4 / 2e6).epsilon(0.01));
    CHECK(middle.mean("von_mises_stress") == Approx(1000 * test::g * 0.2).epsilon(0.01));
    CHECK(middle.mean("von_mises_strain") == Approx(2.0 / 3 * 1000 * test::g * 0.2 / 1e6).epsilon(0.01));
}

TEST_CASE("a cantilever swings about Timoshenko's sag at Euler's frequency, and goes on", "[slow]") {
    const std::string stepping = either_stepping();
    CAPTURE(stepping);
    test::Scene scene = soft_scene(soft_beam, {stepping}, "", "time: {fps: 200},");
    constexpr double gyration_squared = 0.1 * 0.1 / 12, speed_squared = 1e8 / 1000;
    constexpr double sag = test::g / speed_squared * (1 / (8 * gyration_squared) + 1.2);
    const double period = 2 * std::numbers::pi / (3.516 * sqrt(speed_squared * gyration_squared));
    const SoftSection tip(scene, "x", 1);
    std::vector<double> crossings;
    double last = sag, lowest = 0;
    for (int frame = 1; frame <= 100; ++frame) {
        scene.run_to(frame);
        const double above = tip.mean("y") + sag;
        if (above * last < 0) crossings.push_back((frame - above / (above - last)) / 200);
        if (frame > 80) lowest = min(lowest, above);
        last = above;
    }
    REQUIRE(crossings.size() == 5);
    CHECK((crossings[4] - crossings[0]) / 2 == Approx(period).epsilon(0.015));
    CHECK(-lowest == Approx(sag).epsilon(0.05));

    test::Scene damped = soft_scene(soft_beam + "damping: 60", {stepping});
    const SoftSection damped_tip(damped, "x", 1);
    damped.run_to(20);
    CHECK(-damped_tip.mean("y") == Approx(sag).epsilon(0.01));
}

TEST_CASE("a round cantilever sags as its section says", "[slow]") {
    test::Scene scene =
        soft_scene(soft_beam + "damping: 55, rotation: {euler_deg: [0, 0, 90]}, stepping: implicit",
                   {"shape={type: cylinder, radius: 0.05, height: 1}"});
    const SoftSection tip(scene, "x", 1);
    const double first = tip.mean("y");
    scene.run_to(24);
    CHECK(first - tip.mean("y") == Approx(test::g / 1e5 * (1 / (2 * 0.05 * 0.05) + 7.0 / 6)).epsilon(0.025));
}

TEST_CASE("steel rests on the ground, under the stress of its weight") {
    test::Scene scene = soft_scene(
        soft_block + "material: {density: 7800, youngs_modulus: 2e11, poisson_ratio: 0}", {}, soft_ground);
    const SoftSection base(scene, "y", 0), middle(scene, "y", 0.05);
    scene.run_to(15);
    CHECK(base.mean("y") == test::near(0, 1e-5));
    CHECK(scene.statistic("it", "kinetic_energy") < 1e-8);
    CHECK(middle.mean("von_mises_stress") == Approx(7800 * test::g * 0.05).epsilon(0.15));
}

TEST_CASE("a block on a slope sticks, or slides as Coulomb says") {
    const std::string stepping = either_stepping();
    const double pull = GENERATE(3.0, 6.0);  // m/s² along the ground, against 8 into it
    CAPTURE(stepping, pull);
    test::Scene scene =
        soft_scene(soft_block + "material: {youngs_modulus: 1e6, poisson_ratio: 0.3}", {stepping},
                   soft_ground, "gravity: [" + std::to_string(pull) + ", -8, 0],");
    // The block is let go unstrained, so it first has to shear before friction takes its load.
    const auto at = [&](int frame) { return scene.run_to(frame).statistic("it", "centroid_x"); };
    const double first = at(6), second = at(18), third = at(30);
    if (pull < 0.5 * 8) {
        CHECK(third - first == test::near(0, 1e-4));
    } else {
        CHECK((third - 2 * second + first) / (0.2 * 0.2) == Approx(pull - 0.5 * 8).epsilon(0.02));
    }
}

TEST_CASE("a damped block on a slope stops, or slides at the speed at which the forces balance", "[slow]") {
    const std::string stepping = either_stepping();
    const double pull = GENERATE(3.8, 4.2, 6.0);
    CAPTURE(stepping, pull);
    test::Scene scene =
        soft_scene(soft_block + "damping: 30, material: {youngs_modulus: 1e6, poisson_ratio: 0.3}",
                   {stepping}, soft_ground, "gravity: [" + std::to_string(pull) + ", -8, 0],");
    const double first = scene.run_to(18).statistic("it", "centroid_x");
    const double speed = (scene.run_to(30).statistic("it", "centroid_x") - first) / 0.2;
    const double wanted = max(pull - 0.5 * 8, 0.0) / 30;
    CHECK(speed == test::near(wanted, 0.02 * wanted + 1e-5));
}

TEST_CASE("a mesh large enough to be shared among threads has one result", "[slow]") {
    const std::string stepping = either_stepping();
    CAPTURE(stepping);
    test::check_one_result([&] {
        test::Scene scene =
            soft_scene(soft_block, {stepping, "element_size=0.03"}, soft_ground, "time: {fps: 500},");
        return scene.run_to(1).world().digest();
    });
}

TEST_CASE("a weight that a pin follows stretches the bar by Hooke's law") {
    const std::string stepping = either_stepping();
    CAPTURE(stepping);
    test::Scene scene = soft_scene(soft_bar + "damping: 150",
                                   {stepping,
                                    "pins=[{inside: {type: plane, normal: [0, -1, 0]}}, {inside: {type: "
                                    "plane, offset: -0.4}, follow: {object: weight}}]"},
                                   "weight: {type: rigid, shape: {type: box, size: [0.1, 0.1, 0.1]}, "
                                   "position: [0, -0.45, 0], mass: 4, linear_damping: 50}");
    const double stretch = -0.45 - scene.run_to(20).column("weight", "y")[0];
    CHECK(stretch == Approx((4 + 4.0 / 2) * test::g * 0.4 / (1e6 * 0.01)).epsilon(0.015));
}

TEST_CASE("a pin that follows a collider goes and turns with it") {
    const std::string stepping = either_stepping();
    CAPTURE(stepping);
    test::Scene scene =
        soft_scene(soft_bar, {stepping, "pins.0.follow={object: hand}"},
                   "hand: {type: collider, shape: {type: sphere, radius: 0.01, position: [0, 1, 0]},"
                   " position: {keys: [{time: 0, value: [0, 0, 0]}, {time: 0.2, value: [0.1, 0.05, 0]}]},"
                   " rotation: {keys: [{time: 0, value: {euler_deg: [0, 0, 0]}}, {time: 0.2, value: "
                   "{euler_deg: [0, 90, 0]}}]}}");
    const std::vector<Vec3> first = scene.object("it").mesh().vertices;
    const std::vector<Vec3> now = scene.run_to(12).object("it").mesh().vertices;
    for (std::size_t vertex = 0; vertex < first.size(); ++vertex) {
        if (first[vertex].y > -1e-9)
            CHECK(distance(now[vertex], Vec3{0.1 + first[vertex].z, 0.05, -first[vertex].x}) < 1e-9);
    }
}

TEST_CASE("the upper arm of a clip falls on the lower one, or through it without self-collision", "[slow]") {
    const std::string stepping = either_stepping(), collides = GENERATE("true", "false");
    CAPTURE(stepping, collides);
    test::Scene scene = soft_scene(
        "shape: {type: difference, shapes: [{type: box, size: [0.4, 0.14, 0.06]}, {type: box, size: [0.4, "
        "0.02, 1], position: [0.06, 0, 0]}]},"
        " element_size: 0.06, material: {youngs_modulus: 1e5, poisson_ratio: 0.3}, pins: [{inside: {type: "
        "plane, offset: -0.07}}]",
        {stepping, "self_collision=" + collides});
    const std::vector<Vec3> first = scene.object("it").mesh().vertices;
    double lowest = 0;
    for (int frame = 1; frame <= 9; ++frame) {
        const std::vector<double> y = scene.run_to(frame).column("it", "y");
        for (std::size_t vertex = 0; vertex < y.size(); ++vertex)
            lowest = min(lowest, first[vertex].y > 0 ? y[vertex] : 0);
    }
    CHECK(lowest < -0.009);
    CHECK((lowest > -0.02) == (collides == "true"));
}

double energy_of_soft(const test::Scene& scene, const std::string& name) {
    return scene.statistic(name, "kinetic_energy") + scene.statistic(name, "potential_energy") +
           scene.statistic(name, "elastic_energy");
}

TEST_CASE("however strong the damping, a body sinks at gravity over it") {
    const std::string stepping = either_stepping();
    const double damping = GENERATE(1e2, 1e4, 1e6);
    CAPTURE(stepping, damping);
    test::Scene scene = soft_scene(soft_block, {stepping, "damping=" + std::to_string(damping)});
    const double before = scene.run_to(12).statistic("it", "centroid_y");
    CHECK((before - scene.run_to(18).statistic("it", "centroid_y")) / 0.1 ==
          Approx(test::g / damping).epsilon(1e-3));
    CHECK(scene.statistic("it", "elastic_energy") < 1e-8);
}

TEST_CASE("steel that tumbles quickly keeps its energy") {
    test::Scene scene = soft_scene(
        soft_block + "angular_velocity: [60, 5, 1], material: {youngs_modulus: 2e11, poisson_ratio: 0.3}", {},
        "", "gravity: [0, 0, 0],");
    const double first = scene.statistic("it", "kinetic_energy");
    CHECK(scene.run_to(12).statistic("it", "kinetic_energy") == Approx(first).epsilon(0.01));
}

TEST_CASE("steel that slides on the ground stops where Coulomb says") {
    test::Scene scene =
        soft_scene(soft_block + "velocity: [1, 0, 0], material: {youngs_modulus: 2e11, poisson_ratio: 0.3}",
                   {}, soft_ground);
    CHECK(scene.run_to(20).statistic("it", "centroid_x") == Approx(1 / (2 * 0.5 * test::g)).epsilon(0.01));
}

TEST_CASE("two soft bodies that a pin ties together share their momentum, and fall") {
    const std::string stepping = either_stepping();
    CAPTURE(stepping);
    test::Scene scene = soft_scene(
        soft_block +
            "pins: [{inside: {type: plane, normal: [0, -1, 0], offset: -0.1}, follow: {object: other}}]",
        {stepping},
        "other: {type: soft, shape: {type: box, size: [0.2, 0.1, 0.2]}, position: [0, 0.15, 0], "
        "element_size: 0.1, velocity: [0.2, 0, 0]}");
    const auto both = [&](const std::string& name) {
        return scene.statistic("it", name) + scene.statistic("other", name);
    };
    const double momentum = both("momentum_x"),
                 energy = energy_of_soft(scene, "it") + energy_of_soft(scene, "other");
    scene.run_to(12);
    CHECK(both("momentum_x") == Approx(momentum).epsilon(1e-3));
    CHECK(both("momentum_y") == Approx(-8 * test::g * 0.2).epsilon(1e-3));
    CHECK(scene.statistic("it", "centroid_x") > 0.01);
    CHECK(energy_of_soft(scene, "it") + energy_of_soft(scene, "other") < energy + 1e-3);
}

TEST_CASE("mats that are far thinner than their elements lie on each other") {
    const std::string mat =
        "shape: {type: box, size: [0.1, 0.004, 0.1]}, element_size: 0.05, material: {youngs_modulus: 1e5, "
        "poisson_ratio: 0.3},";
    test::Scene scene = soft_scene(mat + "position: [0, 0.002, 0]", {},
                                   soft_ground + ", upper: {type: soft, " + mat + "position: [0, 0.01, 0]}");
    const double first = energy_of_soft(scene, "it") + energy_of_soft(scene, "upper");
    scene.run_to(10);
    CHECK(energy_of_soft(scene, "it") + energy_of_soft(scene, "upper") < first);
    CHECK(scene.statistic("upper", "centroid_y") == test::near(0.006, 0.001));
}

TEST_CASE("a cube that a pin has pushed through itself comes back, though it collides with itself") {
    test::Scene scene = soft_scene(
        "shape: {type: box, size: [0.1, 0.1, 0.1]}, element_size: 0.05, material: {poisson_ratio: 0.3}, "
        "damping: 30,"
        " pins: [{inside: {type: plane, offset: -0.05}}, {inside: {type: plane, normal: [0, -1, 0], offset: "
        "-0.05},"
        " offset: {keys: [{time: 0, value: [0, 0, 0]}, {time: 0.2, value: [0, -0.12, 0]}, {time: 0.4, value: "
        "[0, 0, 0]}]}}]",
        {}, "", "gravity: [0, 0, 0],");
    CHECK(scene.run_to(50).statistic("it", "volume") == Approx(1e-3).epsilon(0.01));
    CHECK(scene.statistic("it", "elastic_energy") < 1e-3);
}

TEST_CASE("a slab that is crushed and turned inside out leaves no corner folded in", "[slow]") {
    const std::string depth = GENERATE("-0.12", "-0.2");
    CAPTURE(depth);
    test::Scene scene = soft_scene(
        "shape: {type: box, size: [0.3, 0.1, 0.3]}, element_size: 0.05, damping: 20, self_collision: false,"
        " pins: [{inside: {type: plane, offset: -0.05}}, {inside: {type: plane, normal: [0, -1, 0], offset: "
        "-0.05}, offset: {keys: ["
        "{time: 0, value: [0, 0, 0]}, {time: 0.3, value: [0, " +
            depth + ", 0]}, {time: 0.5, value: [0, " + depth + ", 0]}, {time: 0.8, value: [0, 0, 0]}]}}]",
        {}, "", "gravity: [0, 0, 0],");
    CHECK(scene.run_to(100).statistic("it", "elastic_energy") < 1e-4);
}

TEST_CASE("a damped weight comes to rest on a stiff block, which it shortens as Hooke says") {
    test::Scene scene =
        soft_scene(soft_block + "damping: 40, material: {youngs_modulus: 1e7, poisson_ratio: 0}", {},
                   soft_ground +
                       ", plate: {type: rigid, shape: {type: box, size: [0.24, 0.04, 0.24]}, position: [0, "
                       "0.12, 0], mass: 40, linear_damping: 40}");
    const SoftSection top(scene, "y", 0.1);
    for (const int frame : {20, 25, 30}) {
        scene.run_to(frame);
        CHECK(0.1 - top.mean("y") == Approx((40 + 4.0 / 2) * test::g * 0.1 / (1e7 * 0.04)).epsilon(0.02));
    }
}

TEST_CASE("a beam that is clamped askew to its lattice sags as one that is not", "[slow]") {
    const std::string stepping = either_stepping();
    CAPTURE(stepping);
    // It is turned about z, by the angle whose cosine is 0.8, and so are the clamp and gravity.
    const auto sag_of = [&](const std::string& turn, const std::string& along, const std::string& gravity) {
        test::Scene scene = soft_scene(
            "shape: {type: box, size: [0.4, 0.1, 0.1], rotation: {axis: [0, 0, 1], angle_deg: " + turn +
                "}}, element_size: 0.04, damping: 100, material: {youngs_modulus: 4e6, poisson_ratio: 0.3},"
                " pins: [{inside: {type: plane, normal: " +
                along + ", offset: -0.1999999}}]",
            {stepping}, "", "gravity: " + gravity + ",");
        return scene.run_to(8).statistic("it", "elastic_energy");
    };
    CHECK(sag_of("36.86989764584402", "[0.8, 0.6, 0]", "[6, -8, 0]") ==
          Approx(sag_of("0", "[1, 0, 0]", "[0, -10, 0]")).epsilon(0.05));
}

TEST_CASE("a convex shape is not tangled with itself, however it is cut") {
    test::Scene scene = soft_scene(
        "element_size: 0.205265, shape: {type: intersection, shapes:"
        " [{type: cylinder, radius: 0.237004, height: 0.153109}, {type: plane, offset: 0.073027}]}");
    CHECK(scene.world().take_notices().empty());
}

TEST_CASE("a soft body's mistakes are refused by name") {
    const auto [change, named] = GENERATE(table<std::string, std::string>({
        {"shape=plane", "shape: a soft body needs a shape with an inside"},
        {"shape={type: grid, size: [1, 1], resolution: [2, 2]}",
         "shape: a soft body needs a shape with an inside"},
        {"shape={type: difference, shapes: [{type: sphere, radius: 1}, {type: sphere, radius: 2}]}", "shape"},
        {"material.poisson_ratio=0.5", "material.poisson_ratio"},
        {"material.poisson_ratio=-0.1", "material.poisson_ratio"},
        {"material.youngs_modulus=0", "material.youngs_modulus"},
        {"material.density=0", "material.density"},
        {"element_size=1e-4", "element_size: it would make about"},
        {"element_size=1e-200", "element_size"},
        {"shape.size=[0.1, 0.4, 1e-7]", "so thin a sheet is a `cloth`"},
        {"pins=[{}]", "pins.0: a pin needs"},
        {"pins.0.inside.offset=-1", "pins.0.inside: no part of the solid"},
        {"pins=[{vertices: [9999]}]", "there is no vertex 9999"},
    }));
    CAPTURE(change);
    CHECK_THROWS_WITH(soft_scene(soft_bar, {change}), test::mentions(named));
}

}  // namespace
}  // namespace sim::scene
