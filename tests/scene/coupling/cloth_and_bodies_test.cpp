// Cloth and rigid bodies in one island, against conserved quantities and closed forms.
#include <fmt/format.h>

#include "kernels/math/functions.hpp"
#include "support/scene.hpp"

namespace sim::scene {
namespace {

constexpr double g = 9.81, skin = 0.002;
const std::string ground = "ground: {type: collider, shape: plane}";

std::string scene_of(const std::vector<std::string>& objects) {
    return fmt::format("{{objects: {{{}}}}}", fmt::join(objects, ",\n"));
}

std::string square_sheet(double side, int vertices, const std::string& keys,
                         const std::string& name = "sheet") {
    return fmt::format(
        "{0}: {{type: cloth, shape: {{type: grid, size: [{1}, {1}], resolution: [{2}, {2}]}}, {3}}}", name,
        side, vertices, keys);
}

std::string fabric(double stretch, double area_density) {
    return fmt::format("material: {{type: fabric, stretch: {}, shear: {}, bend: 1e-6, area_density: {}}}",
                       stretch, stretch / 2, area_density);
}

/// Pins the border of a square sheet, or all of it.
std::string pins_of(int vertices, bool is_border_only, const std::string& keys = "") {
    std::vector<int> held;
    for (int vertex = 0; vertex < vertices * vertices; ++vertex) {
        if (!is_border_only || vertex % vertices % (vertices - 1) == 0 ||
            vertex / vertices % (vertices - 1) == 0)
            held.push_back(vertex);
    }
    return fmt::format("pins: [{{vertices: [{}], {}}}]", fmt::join(held, ", "), keys);
}

std::string box(const std::string& name, const Vec3& size, double mass, const Vec3& at,
                const std::string& keys = "") {
    return fmt::format(
        "{}: {{type: rigid, shape: {{type: box, size: [{}, {}, {}]}}, mass: {}, position: [{}, {}, {}], {}}}",
        name, size.x, size.y, size.z, mass, at.x, at.y, at.z, keys);
}

std::string ball(double radius, double mass, const Vec3& at, const std::string& keys = "") {
    return fmt::format(
        "ball: {{type: rigid, shape: {{type: sphere, radius: {}}}, mass: {}, position: [{}, {}, {}], {}}}",
        radius, mass, at.x, at.y, at.z, keys);
}

/// The sum of some statistics over all objects that have them.
double total(test::Scene& scene, std::initializer_list<std::string_view> names) {
    double sum = 0;
    for (const NamedObject& entry : scene.world().objects()) {
        for (const formats::Statistic& statistic : entry.object->statistics())
            sum += std::ranges::count(names, statistic.name) > 0 ? statistic.value.value() : 0;
    }
    return sum;
}

double energy(test::Scene& scene) {
    return total(scene, {"kinetic_energy", "potential_energy", "elastic_energy"});
}
double first(const test::Scene& scene, const std::string& object, const std::string& column) {
    return scene.column(object, column).front();
}

}  // namespace

TEST_CASE("a plank that hits many cloths keeps the momentum and makes no energy") {
    const int count = GENERATE(2, 8);
    const double mass = GENERATE(0.05, 5.0);
    std::vector objects{box("plank", {0.3 * count, 0.1, 0.1}, mass, {0, 0.1, 0}, "velocity: [0, -2, 0]")};
    for (int index = 0; index < count; ++index) {
        objects.push_back(square_sheet(
            0.2, 4,
            fmt::format("position: [{}, 0, 0], {}", 0.3 * (index - (count - 1) / 2.0), fabric(260, 5)),
            fmt::format("patch{}", index)));
    }
    test::Scene scene(scene_of(objects), {"gravity=[0,0,0]"});
    for (int frame = 1; frame <= 6; ++frame) {
        CHECK(energy(scene.run_to(frame)) <= 2 * mass * 1.001);
        CHECK(total(scene, {"momentum_y"}) == Approx(-2 * mass).epsilon(1e-4));
    }
    CHECK(first(scene, "plank", "vy") > -1.95);
    CHECK(abs(first(scene, "plank", "wz")) < 0.1);
}

TEST_CASE("a trampoline turns a heavy ball back and makes no energy") {
    const auto [mass, stretch] = GENERATE(table<double, double>({{70, 15000}, {15, 500}}));
    test::Scene scene(scene_of({square_sheet(1.5, 13, fabric(stretch, 0.3) + ", " + pins_of(13, true)),
                                ball(0.15, mass, {0.04, 0.55, 0.03})}));
    const double at_start = energy(scene);
    double most = at_start, lowest = infinity, fastest_rise = 0;
    for (int frame = 1; frame <= 45; ++frame) {
        most = max(most, energy(scene.run_to(frame)));
        lowest = min(lowest, first(scene, "ball", "y"));
        fastest_rise = max(fastest_rise, first(scene, "ball", "vy"));
    }
    CHECK(most - at_start < 0.02 * mass * g * (0.55 - lowest));
    CHECK(fastest_rise > 0.85 * sqrt(2 * g * 0.4));
}

TEST_CASE("a weight lengthens the strip that it is pinned to by Hooke's law, under every solver", "[slow]") {
    const std::string solver = GENERATE("xpbd", "explicit", "implicit");
    test::Scene scene(scene_of(
        {fmt::format(
             R"(strip: {{type: cloth, shape: {{type: grid, size: [0.2, 1], resolution: [3, 11]}}, damping: 12, solver: {}, {},
            rotation: {{euler_deg: [90, 0, 0]}}, pins: [{{vertices: [0, 1, 2]}}, {{vertices: [30, 31, 32], follow: {{object: weight}}}}]}})",
             solver, fabric(4000, 0.2)),
         box("weight", {0.2, 0.1, 0.1}, 2, {0, -0.56, 0}, "linear_damping: 12")}));
    CHECK(-0.56 - first(scene.run_to(70), "weight", "y") ==
          Approx((2 + 0.02) * g / (0.2 * 4000)).epsilon(0.03));
}

TEST_CASE("every solver holds a heavy ball in a hammock as low as xpbd does", "[slow]") {
    const auto resting_height = [](const std::string& solver) {
        test::Scene scene(scene_of(
            {square_sheet(
                 1, 11,
                 fmt::format(R"(solver: {}, damping: 30, {}, pins: [{{inside: {{type: box, size: [2, 1, 0.01],
            position: [0, 0, -0.5]}}}}, {{inside: {{type: box, size: [2, 1, 0.01], position: [0, 0, 0.5]}}}}])",
                             solver, fabric(261, 0.15))),
             ball(0.15, 1, {0, 0.16, 0}, "linear_damping: 10")}));
        return first(scene.run_to(60), "ball", "y");
    };
    const double expected = resting_height("xpbd");
    CHECK(expected > -0.15);
    const std::string solver = GENERATE("pbd", "{type: explicit, strain_limit: null}", "implicit");
    // The separate springs of pbd are stiffer on the bias than the fabric.
    CHECK(resting_height(solver) == Approx(expected).margin(solver == "pbd" ? 0.02 : 0.005));
}

TEST_CASE("a ball that hits free cloth shares its momentum and gains no energy") {
    const double mass = GENERATE(0.01, 2.0);
    test::Scene scene(
        scene_of({square_sheet(1, 11, ""), ball(0.1, mass, {0.1, 0.15, 0}, "velocity: [0.3, -2, 0]")}),
        {"gravity=[0,0,0]"});
    const double at_start = energy(scene);
    CHECK(energy(scene.run_to(15)) < at_start);
    CHECK(total(scene, {"momentum_x"}) == Approx(0.3 * mass).margin(1e-4 * mass));
    CHECK(total(scene, {"momentum_y"}) == Approx(-2 * mass).margin(1e-4 * mass));
    CHECK(scene.statistic("sheet", "momentum_y") < -0.005);
}

TEST_CASE("cloth that is pinned all over bears a ball, or a box smaller than its triangles") {
    const std::string body =
        GENERATE(ball(0.03, 1, {0.05, 0.04, -0.02}), box("ball", {0.06, 0.06, 0.06}, 1, {0.05, 0.04, -0.02}));
    test::Scene scene(scene_of({square_sheet(0.5, 2, pins_of(2, false)), body}));
    CHECK(first(scene.run_to(30), "ball", "y") == Approx(0.03 + skin).margin(1e-4));
    CHECK(scene.statistic("ball", "kinetic_energy") < 1e-8);
}

TEST_CASE("cloth that is pinned to a frame passes a hit on to it") {
    test::Scene scene(
        scene_of(
            {square_sheet(0.5, 2, pins_of(2, false, "follow: {object: frame}") + ", " + fabric(500, 0.01)),
             box("frame", {0.1, 0.1, 0.1}, 3, {0, -0.3, 0}),
             ball(0.05, 1, {0, 0.1, 0}, "velocity: [0, -1, 0]")}),
        {"gravity=[0,0,0]"});
    CHECK(first(scene.run_to(10), "ball", "vy") == Approx(-0.25).epsilon(0.01));
    CHECK(first(scene, "frame", "vy") == Approx(-0.25).epsilon(0.01));
}

TEST_CASE("a ball does not keep rocking a hammock whose triangles are as large as it is", "[slow]") {
    test::Scene scene(scene_of(
        {square_sheet(1, 12,
                      fmt::format("damping: 1, friction: {}, pins: [{{vertices: [0, 11, 132, 143]}}]",
                                  GENERATE(0.0, 0.5))),
         ball(0.1, 0.1, {0, 0.2, 0}, "linear_damping: 1, angular_damping: 1")}));
    // A load that lags keeps over 0.2% of the fall's 0.3 J going.
    CHECK(scene.run_to(900).statistic("sheet", "kinetic_energy") + scene.statistic("ball", "kinetic_energy") <
          0.0003 * 0.3);
}

TEST_CASE("a heavy box on a light one stands still on a rug, two thicknesses above the floor") {
    test::Scene scene(scene_of({ground, square_sheet(0.4, 9, "position: [0, 0.002, 0]"),
                                box("light", {0.2, 0.1, 0.2}, 0.1, {0.01, 0.054, 0}),
                                box("heavy", {0.1, 0.1, 0.1}, 30, {0, 0.154, 0})}));
    CHECK(first(scene.run_to(40), "heavy", "y") == Approx(0.15 + 2 * skin).margin(2e-4));
    CHECK(abs(first(scene, "heavy", "x")) < 1e-4);
    CHECK(scene.statistic("heavy", "max_speed") < 1e-3);
}

TEST_CASE("a pile of rugs keeps its height under a heavy box that drops on it") {
    const int count = GENERATE(2, 5), odd_side = GENERATE(5, 6);
    std::vector<std::string> objects{ground, box("box", {0.1, 0.1, 0.1}, 30, {0.01, 0.08, 0})};
    for (int rug = 1; rug <= count; ++rug)
        objects.push_back(square_sheet(0.3, rug % 2 == 1 ? odd_side : 5,
                                       fmt::format("position: [0, {}, 0]", rug * skin),
                                       fmt::format("rug{}", rug)));
    test::Scene scene(scene_of(objects));
    CHECK(first(scene.run_to(20), "box", "y") == Approx(0.05 + (count + 1) * skin).margin(0.15 * skin));
    CHECK(scene.statistic("box", "max_speed") < 1e-3);
}

TEST_CASE("a box on a rug on a slope sticks or slides by the lesser friction") {
    const double angle = math::atan2(0.5, 1) + GENERATE(-0.05, 0.1), down = g * math::sin(angle),
                 across = g * math::cos(angle);
    test::Scene scene(scene_of({"ground: {type: collider, shape: plane, friction: 2}",
                                square_sheet(0.6, 13, "position: [0, 0.002, 0]"),
                                box("box", {0.2, 0.05, 0.2}, 2, {-0.1, 0.029, 0})}),
                      {fmt::format("gravity=[{},{},0]", down, -across)});
    CHECK(first(scene.run_to(30), "box", "x") + 0.1 ==
          Approx(max(0.0, down - 0.5 * across) / 8).epsilon(0.05).margin(2e-4));
    CHECK(abs(scene.statistic("sheet", "centroid_x")) < 1e-3);
}

TEST_CASE("a ball or a cylinder rests or rolls on a rug as on the floor") {
    const std::string shape =
        GENERATE("{type: sphere, radius: 0.04}",
                 "{type: cylinder, radius: 0.04, height: 0.12, rotation: {euler_deg: [90, 0, 0]}}");
    const double speed = GENERATE(0.0, 0.5);
    const int vertices = GENERATE(8, 23);
    test::Scene scene(
        scene_of({ground, square_sheet(0.8, vertices, "position: [0, 0.002, 0]"),
                  fmt::format("wheel: {{type: rigid, shape: {}, mass: 0.5, position: [-0.26, 0.044, 0.013], "
                              "velocity: [{}, 0, 0], angular_velocity: [0, 0, {}]}}",
                              shape, speed, -speed / 0.04)}));
    for (int frame = 1; frame <= 60; ++frame)
        REQUIRE(first(scene.run_to(frame), "wheel", "y") == Approx(0.044).margin(3e-4));
    CHECK(first(scene, "wheel", "x") + 0.26 == Approx(speed).epsilon(0.02).margin(1e-4));
    CHECK(first(scene, "wheel", "z") == Approx(0.013).margin(1e-3));
}

TEST_CASE("a box slides to Coulomb's distance on a fine rug or on pinned cloth, and does not trip") {
    const std::string held = GENERATE(std::string(), pins_of(31, false));
    test::Scene scene(scene_of(
        {"ground: {type: collider, shape: plane, friction: 2}",
         square_sheet(0.6, 31, "position: [0, 0.002, 0], " + held),
         box("box", {0.1, 0.03, 0.1}, 1, {-0.2, 0.019, 0.004}, "friction: 0.18, velocity: [1.5, 0, 0]")}));
    for (int frame = 1; frame <= 35; ++frame)
        REQUIRE(first(scene.run_to(frame), "box", "y") == Approx(0.019).margin(2e-4));
    CHECK(first(scene, "box", "x") + 0.2 == Approx(square(1.5) / (2 * 0.3 * g)).epsilon(0.02));
}

TEST_CASE("a box on a rug keeps its place on a turning table") {
    test::Scene scene(scene_of(
        {R"(table: {type: collider, shape: {type: box, size: [2, 0.1, 2]}, position: [0, -0.05, 0], rotation: {keys: [
        {time: 0, value: {euler_deg: [0, 0, 0]}}, {time: 1.5, value: {euler_deg: [0, 170, 0]}}]}})",
         square_sheet(0.3, 5, "position: [0.4, 0.002, 0]"),
         box("box", {0.1, 0.05, 0.1}, 1, {0.4, 0.029, 0})}));
    const auto radius_at = [&](int frame) {
        return length(Vec2{first(scene.run_to(frame), "box", "x"), first(scene, "box", "z")});
    };
    const double settled = radius_at(30);
    CHECK(radius_at(90) == Approx(settled).margin(3e-4));
}

TEST_CASE("pins that start at speed do not take cloth through a body") {
    test::Scene scene(
        scene_of(
            {square_sheet(
                 0.3, 9,
                 pins_of(9, false,
                         "offset: {keys: [{time: 0.05, value: [0, 0, 0]}, {time: 1.05, value: [0, 4, 0]}]}")),
             ball(0.01, 0.1, {0.01, 0.05, 0.02})}),
        {"gravity=[0,0,0]"});
    CHECK(first(scene.run_to(9), "ball", "y") == Approx(0.4 + 0.01 + skin).margin(1e-3));
}

TEST_CASE("a body that is lifted out of the floor does not fling the cloth on it") {
    test::Scene scene(scene_of({ground, box("box", {0.2, 0.2, 0.2}, 1, {0, 0.09, 0}),
                                square_sheet(0.15, 4, "position: [0, 0.192, 0]")}));
    for (int frame = 1; frame <= 20; ++frame)
        REQUIRE(scene.run_to(frame).statistic("sheet", "centroid_y") < 0.26);
    CHECK(scene.statistic("sheet", "min_y") == Approx(0.2 + skin).margin(1e-3));
}

TEST_CASE("a light tip on a heavy ram hits a heavy cloth as the two would if they were one body") {
    const auto energy_left = [](const std::string& ram) {
        test::Scene scene(scene_of({square_sheet(0.3, 7, fabric(250000, 1000) + ", friction: 0"), ram}),
                          {"gravity=[0,0,0]"});
        const double at_start = energy(scene);
        return energy(scene.run_to(2)) / at_start;
    };
    const Vec3 size{0.04, 0.04, 0.04};
    const std::string thrown = "velocity: [0, -2.5, 0]";
    CHECK(energy_left(box("tip", size, 0.1, {0.01, 0.05, 0}, thrown) + "," +
                      box("ram", size, 5, {0.01, 0.1, 0}, thrown) +
                      ", weld: {type: joint, kind: fixed, bodies: [tip, ram], anchor: [0.01, 0.075, 0]}") ==
          Approx(energy_left(box("ram", size, 5.1, {0.01, 0.05, 0}, thrown))).margin(0.05));
}

TEST_CASE("two weights that whirl on a strip make no energy and keep their speed", "[slow]") {
    test::Scene scene(
        scene_of(
            {R"(strip: {type: cloth, shape: {type: grid, size: [0.1, 0.5], resolution: [2, 6]}, material: denim,
        pins: [{vertices: [0, 1], follow: {object: a}}, {vertices: [10, 11], follow: {object: b}}]})",
             box("a", {0.1, 0.1, 0.1}, 0.2, {0, 0, -0.31}, "velocity: [0, 1, 0]"),
             box("b", {0.1, 0.1, 0.1}, 0.2, {0, 0, 0.31}, "velocity: [0, -1, 0]")}),
        {"gravity=[0,0,0]"});
    const double at_start = energy(scene);
    for (int frame = 10; frame <= 900; frame += 10) REQUIRE(energy(scene.run_to(frame)) < at_start * 1.002);
    CHECK(energy(scene) > 0.9 * at_start);
}

TEST_CASE("a bead a thousand times lighter than the vertex that it is pinned to goes along with it",
          "[slow]") {
    test::Scene scene(
        scene_of({square_sheet(0.5, 7,
                               fabric(260, 3) +
                                   ", pins: [{vertices: [0, 6]}, {vertices: [48], follow: {object: ball}}]"),
                  ball(0.005, 1e-5, {0.25, 0, 0.258})}));
    for (int frame = 1; frame <= 150; ++frame)
        REQUIRE(scene.run_to(frame).statistic("ball", "max_speed") < 30);
}

TEST_CASE("a tablecloth that is pulled slowly takes a box along, and one that is snatched leaves it") {
    const auto [seconds, moved] = GENERATE(table<double, double>({{1, 0.4}, {0.1, 0}}));
    test::Scene scene(scene_of(
        {ground, box("box", {0.1, 0.05, 0.1}, 0.5, {-0.1, 0.029, 0}, "friction: 0.3"),
         square_sheet(
             0.4, 9,
             fmt::format(
                 R"(position: [0, 0.002, 0], {}, pins: [{{vertices: [8, 17, 26, 35, 44, 53, 62, 71, 80],
             offset: {{keys: [{{time: 0, value: [0, 0, 0]}}, {{time: {}, value: [0.4, 0, 0]}}]}}}}])",
                 fabric(5000, 0.2), seconds))}));
    CHECK(first(scene.run_to(75), "box", "x") + 0.1 == Approx(moved).margin(0.03));
}

TEST_CASE("two pads hold a cloth as long as twice their friction bears its weight") {
    const auto [force, holds] = GENERATE(table<double, bool>({{0.3, true}, {0.13, false}}));
    std::vector objects{square_sheet(
        0.2, 11, "rotation: {euler_deg: [90, 0, 0]}, position: [0, -0.04, 0], " + fabric(2000, 0.5))};
    for (const auto& [name, way] : {std::pair("left", -1), std::pair("right", 1)}) {
        objects.push_back(box(name, {0.05, 0.05, 0.01}, 0.05, {0, 0, way * (0.005 + skin)}));
        objects.push_back(
            fmt::format("{0}_drive: {{type: joint, kind: slider, bodies: [{0}], axis: [0, 0, 1], motor: "
                        "{{speed: {1}, max_force: {2}}}}}",
                        name, -0.05 * way, force));
    }
    test::Scene scene(scene_of(objects));
    const double fall = -0.04 - scene.run_to(6).statistic("sheet", "centroid_y");
    CHECK(fall == Approx(holds ? 0 : (g - 2 * 0.5 * force / 0.02) * 0.005).epsilon(0.2).margin(5e-4));
}

TEST_CASE("bodies far from all cloth move as they do without it") {
    const std::vector bodies{ground, box("low", {0.2, 0.2, 0.2}, 1, {0, 0.3, 0}),
                             ball(0.1, 1, {0.05, 0.7, 0})};
    std::vector with_cloth = bodies;
    with_cloth.push_back(square_sheet(1, 5, "position: [5, 1, 0]"));
    CHECK(test::Scene(scene_of(bodies)).run_to(40).column("ball", "x") ==
          test::Scene(scene_of(with_cloth)).run_to(40).column("ball", "x"));
}

}  // namespace sim::scene
