// Particles and boids meet cloth.
#include "kernels/geometry/mesh/closest.hpp"
#include "support/scene.hpp"

namespace sim::scene {
namespace {

/// Pins every vertex of a cloth.
const std::string held_everywhere = "pins: [{inside: {type: sphere, radius: 100}}]";

/// How many times a segment passes through a mesh.
int crossings_of(const formats::FrameMesh& mesh, const Vec3& from, const Vec3& to) {
    int count = 0;
    for (const auto& [a, b, c] : mesh.faces->triangles)
        count +=
            segment_crosses_triangle(from, to, mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]) ? 1 : 0;
    return count;
}

}  // namespace

TEST_CASE("a particle rests on cloth, or slides down it, as their friction says") {
    const std::string text = R"({objects: {
        sheet: {type: cloth, shape: {type: grid, size: [8, 8], resolution: [33, 33]}, thickness: 0.01,
                rotation: {axis: [0, 0, 1], angle_deg: -30}, )" +
                             held_everywhere + R"(},
        rain: {type: particles, position: [0, 0.04, 0.03], size: 0.02, lifetime: 9, friction: 1}}})";
    const double friction = GENERATE(0.0, 0.3, 0.7), sine = 0.5, cosine = sqrt(0.75);
    test::Scene scene(text, {"objects.sheet.friction=" + std::to_string(square(friction))});
    const Motion early = scene.run_to(20).object("rain").motions().value()[0];
    const Motion late = scene.run_to(50).object("rain").motions().value()[0];
    CHECK(length(late.velocity) - length(early.velocity) ==
          test::near(max(9.81 * (sine - friction * cosine), 0.0) / 2, 1e-3));
    CHECK(dot(late.pose.position, Vec3{sine, cosine, 0}) == test::near(0.01 + 0.02 / 2, 2e-5));
    CHECK(test::Scene(text, {"objects.rain.meets_cloth=false"}).run_to(50).column("rain", "y")[0] < -3);
}

TEST_CASE("no particle leaves a ball of cloth that falls and crumples, and none pushes it") {
    const std::string text = R"({objects: {
        floor: {type: collider, shape: plane},
        bag: {type: cloth, shape: {type: sphere, radius: 0.3}, position: [0, 0.5, 0], velocity: [2, -3, 0], volume_ratio: 0.7},
        shot: {type: particles, position: [0, 0.5, 0], lifetime: 9, normal_speed: 200, restitution: 0.5,
               rate: {keys: [{time: 0, value: 6000}, {time: 0.01, value: 0}], interpolation: step}}}})";
    test::Scene scene(text);
    const formats::FrameMesh bag = scene.run_to(20).object("bag").mesh(), shot = scene.object("shot").mesh();
    REQUIRE(shot.vertices.size() == 60);
    for (const Vec3& place : shot.vertices) CHECK(crossings_of(bag, place, {1, 9, 2}) % 2 == 1);
    CHECK(test::Scene(text, {"objects.shot.rate=0"}).run_to(20).object("bag").mesh().vertices ==
          bag.vertices);
}

TEST_CASE("rain collects in a hammock") {
    test::Scene scene(R"({objects: {
        hammock: {type: cloth, shape: {type: grid, size: [1, 1], resolution: [9, 9]}, damping: 5,
                  pins: [{inside: {type: difference, shapes: [{type: box, size: [2, 1, 2]}, {type: box, size: [0.9, 2, 0.9]}]}}],
                  material: {type: springs, area_density: 1, structural_stiffness: 3}},
        rain: {type: particles, emitter: {type: sphere, radius: 0.2}, position: [0, 0.3, 0], lifetime: 9, friction: 0.001, drag: 3,
               rate: {keys: [{time: 0, value: 100}, {time: 0.3, value: 0}], interpolation: step}}}})");
    const double lowest = scene.run_to(200).statistic("hammock", "min_y");
    REQUIRE(lowest < -0.1);
    REQUIRE(scene.column("rain", "y").size() == 30);
    for (const double y : scene.column("rain", "y")) CHECK(y == test::near(lowest + 0.002, 5e-4));
}

TEST_CASE("rain falls through a tear, and not beside it") {
    test::Scene scene(R"({objects: {
        sheet: {type: cloth, shape: {type: grid, size: [1, 1], resolution: [7, 7]}, tear_strain: 0.05, pins: [
            {inside: {type: box, size: [0.4, 1, 2], position: [-0.5, 0, 0]}},
            {inside: {type: box, size: [0.4, 1, 2], position: [0.5, 0, 0]},
             offset: {keys: [{time: 0, value: [0, 0, 0]}, {time: 0.5, value: [2, 0, 0]}]}}]},
        beside: {type: particles, position: [-0.4, 0.05, 0], lifetime: 9},
        through: {type: particles, position: [1, 0.05, 0], lifetime: 9}}})");
    REQUIRE(scene.run_to(60).statistic("sheet", "pieces") > 1);
    CHECK(std::ranges::min(scene.column("beside", "y")) > 0);
    CHECK(scene.column("through", "y")[70] < 0);
}

TEST_CASE("boids turn before a sheet or a thin wall, and none gets beyond it however weakly it steers") {
    const std::string wall = GENERATE(
        "{type: cloth, shape: {type: grid, size: [40, 40], resolution: [9, 9]}, " + held_everywhere + "}",
        std::string("{type: collider, shape: {type: box, size: [40, 0.001, 40]}}"));
    const auto highest = [&](const std::vector<std::string>& assignments) {
        test::Scene scene("{objects: {wall: " + wall + R"(,
            flock: {type: boids, spawn: {type: sphere, count: 20, center: [0, -5, 0], radius: 1}, velocity: [0, 2, 0],
                    min_speed: 2, behaviors: [avoid_obstacles, {type: seek, target: [0, 9, 0]}]}}})",
                          assignments);
        double y = -infinity;
        for (int frame = 0; frame < 240; ++frame)
            y = max(y, std::ranges::max(scene.run_to(frame).column("flock", "y")));
        return y;
    };
    CHECK(highest({}) < -0.2);
    CHECK(highest({"objects.flock.behaviors.0.clearance=0.001"}) < 0);
    CHECK(highest({"objects.flock.max_acceleration=0.01"}) == test::near(-0.02, 0.02));
    CHECK((highest({"objects.flock.meets_cloth=false"}) > 1) == wall.starts_with("{type: cloth"));
}

TEST_CASE("a sheet that is faster than the boids sweeps them along") {
    test::Scene scene(R"({gravity: [0, 0, 0], objects: {
        sheet: {type: cloth, shape: {type: grid, size: [20, 20], resolution: [9, 9]}, velocity: [0, 30, 0]},
        flock: {type: boids, spawn: {type: sphere, count: 20, center: [0, 3, 0], radius: 1}, behaviors: [avoid_obstacles]}}})");
    CHECK(std::ranges::min(scene.run_to(30).column("flock", "y")) > 15);
}

TEST_CASE("objects in one wind feel the same gusts, whatever their names") {
    const std::string wind = "velocity: [5, 0, 1], gusts: 0.4}}";
    const std::string cloth =
        "{type: cloth, shape: {type: grid, size: [1, 1], resolution: [3, 3]}, cloth_collision: false, wind: "
        "{" +
        wind;
    const std::string spray = "{type: particles, drag: 5, meets_cloth: false, wind: {type: uniform, " + wind;
    const std::string text =
        "{objects: {a: " + cloth + ", b: " + cloth + ", c: " + spray + ", d: " + spray + "}}";
    test::Scene scene(text), other(text, {"seed=7"});
    scene.run_to(10);
    CHECK(scene.column("a", "y") == scene.column("b", "y"));
    CHECK(scene.column("c", "y") == scene.column("d", "y"));
    CHECK(other.run_to(10).column("a", "y") != scene.column("a", "y"));
    CHECK(other.column("c", "y") != scene.column("c", "y"));
}

}  // namespace sim::scene
