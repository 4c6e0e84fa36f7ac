// Strands that are grown on other objects.
#include <cmath>

#include "rods.hpp"
#include "support/one_result.hpp"

namespace sim::test {
namespace {

const Wire hair_wire{.radius = 4e-5, .modulus = 4e9, .density = 1300};
const Wire bristle{.radius = 5e-4, .modulus = 4e9};

/// Objects of up to 64 strands are solved as ropes, and larger ones as hair.
int few_or_many() { return GENERATE(12, 80); }

std::vector<Line> strands_of(const Scene& scene) {
    const formats::FrameMesh mesh = scene.object("it").mesh();
    std::vector<Line> strands;
    for (auto first = mesh.vertices.begin(); first != mesh.vertices.end(); first += mesh.vertices_in_strand)
        strands.emplace_back(first, first + mesh.vertices_in_strand);
    return strands;
}

TEST_CASE("strands stand on the true surface of a ball, along its normals, and evenly over both halves") {
    const std::string type = GENERATE("collider", "rigid");
    Scene scene =
        rod_scene(hair_wire, "grow: {object: head, count: 200, length: 0.05}, segments: 4", "",
                  filled("head: {type: #, shape: {type: sphere, radius: 0.1}, position: [1, 2, 3]}", type));
    const std::vector<Line> strands = strands_of(scene);
    REQUIRE(strands.size() == 200);
    Vec3 sum;
    for (const Line& strand : strands) {
        const Vec3 out = strand.front() - Vec3{1, 2, 3};
        REQUIRE(length(out) == near(0.1, 1e-9));
        REQUIRE(distance(strand.back(), strand.front() + out / 2) < 1e-9);
        sum += out / 0.1;
    }
    CHECK(length(sum) / 200 < 0.01);
    CHECK(scene.world().take_notices().empty());
}

TEST_CASE("each bristle on a wall sags as a cantilever") {
    const int count = few_or_many();
    Scene scene = rod_scene(
        bristle,
        filled("grow: {object: wall, count: #, length: 0.1, inside: {type: plane, normal: [-1, 0, 0],"
               " offset: -0.4999}}, damping: 300",
               count),
        "", "wall: {type: collider, shape: {type: box, size: [1, 1, 1]}}");
    for (const Line& strand : strands_of(scene.run_to(15)))
        REQUIRE(strand.front().y - strand.back().y ==
                Approx(bristle.weight() * 1e-4 / (8 * bristle.bending())).epsilon(0.01));
}

TEST_CASE("bristles go and turn with a collider, an animated mesh and a skeleton") {
    const std::string head = GENERATE("collider, shape: {type: sphere, radius: 0.1}",
                                      "animated_mesh, shape: {type: box, size: [0.2, 0.2, 0.2]}",
                                      "skeleton, radius: 0.05, joints: [{name: neck, tip: [0, 0.2, 0]}]");
    const int count = few_or_many();
    Scene scene = rod_scene(
        bristle, filled("grow: {object: head, count: #, length: 0.03}, segments: 4, damping: 100", count),
        weightless,
        filled("head: {type: #, position: #, rotation: {keys: [{time: 0, value: {euler_deg: [0, 0, 0]}},"
               " {time: 0.2, value: {euler_deg: [0, 0, 90]}}]}}",
               head, eased_to(Vec3{0.3, 0, 0.1}, 0.2)));
    const Line first = nodes_of(scene), now = nodes_of(scene.run_to(24));
    for (std::size_t node = 0; node < first.size(); ++node)
        REQUIRE(distance(now[node], Vec3{0.3 - first[node].y, first[node].x, 0.1 + first[node].z}) < 1e-6);
}

TEST_CASE("bristles stay on the bone of a skeleton that they grew on") {
    Scene scene = rod_scene(
        bristle,
        "grow: {object: arm, count: 20, length: 0.02, inside: {type: plane, normal: [0, -1, 0], offset: "
        "-0.3}},"
        " segments: 4, damping: 100",
        weightless,
        "arm: {type: skeleton, radius: 0.03, joints: [{name: shoulder}, {name: elbow, parent: shoulder,"
        " offset: [0, 0.2, 0], tip: [0, 0.2, 0], rotation: {keys: [{time: 0, value: {euler_deg: [0, 0, 0]}},"
        " {time: 0.2, value: {euler_deg: [0, 0, 90]}}]}}]}");
    const Line first = nodes_of(scene), now = nodes_of(scene.run_to(24));
    for (std::size_t node = 0; node < first.size(); ++node)
        REQUIRE(distance(now[node], Vec3{0.2 - first[node].y, 0.2 + first[node].x, first[node].z}) < 1e-6);
}

TEST_CASE("a body that is pushed has to move its bristles too") {
    const int count = few_or_many();
    Scene scene = rod_scene(
        bristle, filled("grow: {object: head, count: #, length: 0.1}, segments: 5", count), weightless,
        "head: {type: rigid, shape: {type: sphere, radius: 0.05}, mass: 0.005, force: [0.01, 0, 0]}");
    const double own = count * 0.1 * bristle.line_density();
    scene.run_to(20);
    CHECK(distance(momentum_of(scene, "it") + momentum_of(scene, "head"), Vec3{0.01 / 3, 0, 0}) <
          1e-4 * 0.01 / 3);
    CHECK(momentum_of(scene, "it").x == Approx(0.01 / 3 * own / (own + 0.005)).epsilon(0.02));
}

TEST_CASE("long hair falls over a head, stays out of it, keeps its length and gains no energy", "[slow]") {
    const int count = few_or_many();
    const std::string curl = GENERATE("", "curl: {radius: 0.005, pitch: 0.04}");
    Scene scene = rod_scene(
        hair_wire,
        filled("grow: {object: head, count: #, length: 0.25, inside: {type: plane, normal: [0, -1, 0]},"
               " variation: 0.1, #}, segments: 25, damping: 5",
               count, curl),
        "", "head: {type: collider, shape: {type: sphere, radius: 0.1}}");
    const double energy = whole_energy(scene), whole = scene.statistic("it", "length");
    for (int frame = 1; frame <= 50; ++frame) {
        CAPTURE(count, curl, frame);
        REQUIRE(whole_energy(scene.run_to(frame)) < 1.001 * energy);
        REQUIRE(scene.statistic("it", "length") == Approx(whole).epsilon(1e-4));
        for (const Line& strand : strands_of(scene))
            REQUIRE(least_distance(strand, {{}, {}}) > 0.1 - allowed_dip);
    }
    for (const Line& strand : strands_of(scene)) {
        for (const Vec3& node : std::span(strand).subspan(1)) REQUIRE(length(node) > 0.1);
    }
    CHECK(scene.statistic("it", "centroid_y") < 0.04);
}

TEST_CASE("a row of limp strands lies on a comb of stiff ones, or without self-collision falls through",
          "[slow]") {
    const auto [limp, stiff, collides] =
        GENERATE(table<int, int, bool>({{80, 80, true}, {3, 80, true}, {70, 10, true}, {80, 80, false}}));
    // The comb stands along x at the level of zero, and covers z from 0.03 to 0.11. The row starts 5 mm over
    // it.
    Scene scene =
        rod_scene({.radius = 2e-4, .modulus = 1e8},
                  filled("grow: {object: back, count: #, length: 0.1, inside: {type: box, size: [0.08, 1e-4, "
                         "0.01], position: [0.05, 0.005, 0]}},"
                         " segments: 10, damping: 20, self_collision: #",
                         limp, collides),
                  "",
                  filled("comb: {#, segments: 4, damping: 20, grow: {object: side, count: #, length: 0.1, "
                         "inside: {type: box, size: [0.01, 1e-4, 0.08], position: [0, 0, 0.07]}}},"
                         " back: {type: collider, shape: {type: box, size: [0.09, 0.02, 0.02]}, position: "
                         "[0.05, 0, -0.01]},"
                         " side: {type: collider, shape: {type: box, size: [0.02, 0.02, 0.1]}, position: "
                         "[-0.01, 0, 0.07]}",
                         Wire{.radius = 3e-4, .modulus = 1e12}, stiff));
    double lowest = 1;
    for (int frame = 1; frame <= 20; ++frame)
        lowest = min(lowest, bounds_of(nodes_of(scene.run_to(frame))).low.y);
    CAPTURE(limp, stiff, lowest);
    REQUIRE((lowest > 0) == collides);
    for (const Line& strand : collides ? strands_of(scene) : std::vector<Line>())
        REQUIRE(strand[8].y == near(2e-4 + 3e-4, 1.5e-4));
}

TEST_CASE("two bristly balls that brush past each other share their momentum, and gain no energy", "[slow]") {
    const int count = GENERATE(30, 80);
    const std::string ball = "type: rigid, shape: {type: sphere, radius: 0.01}, mass: 0.01";
    const auto on = [&](const std::string& name) {
        return filled("grow: {object: #, count: #, length: 0.05}, segments: 4", name, count);
    };
    const Wire wire{.radius = 5e-4, .modulus = 1e8};
    Scene scene =
        rod_scene(wire, on("a"), weightless,
                  filled("other: {#, #}, a: {#, velocity: [0.5, 0, 0]}, b: {#, position: [0.1, 0.08, 0]}",
                         wire, on("b"), ball, ball));
    const auto handed_on = [&] { return momentum_of(scene, "other") + momentum_of(scene, "b"); };
    const auto kept = [&] { return momentum_of(scene, "it") + momentum_of(scene, "a"); };
    const Vec3 momentum = kept();
    const double energy = whole_energy(scene);
    for (int frame = 1; frame <= 15; ++frame) {
        CAPTURE(count, frame);
        REQUIRE(whole_energy(scene.run_to(frame)) < 1.005 * energy);
        REQUIRE(distance(kept() + handed_on(), momentum) < 1e-4 * length(momentum));
    }
    CHECK(handed_on().x > 0.01 * momentum.x);
}

TEST_CASE("hair that touches itself on a moving head has one result, also when it is restored", "[slow]") {
    const auto make = [] {
        return rod_scene({.radius = 0.001, .modulus = 1e6},
                         "grow: {object: head, count: 150, length: 0.1, variation: 0.2}, segments: 8, wind: "
                         "{velocity: [3, 0, 0], gusts: 0.5}",
                         "",
                         filled("head: {type: collider, shape: {type: sphere, radius: 0.04}, position: #}",
                                eased_to(Vec3{0, 0, 0.1}, 0.2)));
    };
    Scene straight = make();
    const std::string saved = straight.run_to(9).world().save();
    straight.run_to(12);
    check_one_result([&] {
        Scene restored = make();
        restored.world().restore(saved);
        auto digest = restored.run_to(12).world().digest();
        CHECK(digest == straight.world().digest());
        return digest;
    });
}

}  // namespace
}  // namespace sim::test
