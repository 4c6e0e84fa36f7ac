// Rods from their settings, held to the scene that says the same and to Hooke's law.
#include <cstddef>
#include <sim/rigid.hpp>
#include <sim/rod.hpp>
#include <sim/world.hpp>

#include "support/catch.hpp"

namespace sim {

TEST_CASE("a rod from the library is that of the same keys, and an end that is set stretches it") {
    Scene scene;
    scene.gravity = {};
    scene.add("cord", rods::Settings{.points = {{0, 0, 0}, {2, 0, 0}},
                                     .segments = 4,
                                     .radius = 0.01,
                                     .material = {.density = 500},
                                     .start = {rods::Support::clamped},
                                     .end = {rods::Support::pinned},
                                     .damping = 100});
    Simulation simulation(scene);
    World world =
        World::from_json(R"({gravity: [0, 0, 0], objects: {cord: {type: rod, points: [[0, 0, 0], [2, 0, 0]],
        segments: 4, radius: 0.01, material: {density: 500}, start: clamped, end: pinned, damping: 100}}})");
    CHECK(simulation.resolved() == world.resolved());
    for (Simulation* each : std::initializer_list<Simulation*>{&simulation, &world}) {
        each->set("objects.cord.end.offset", Vec3{0.02, 0, 0});
        each->step(20);
    }
    CHECK(simulation.digest() == world.digest());

    const auto state = simulation.state<RodState>("cord");
    REQUIRE(state.nodes_in_strand == 5);
    REQUIRE(state.positions.size() == 5);
    for (int node = 0; node < 5; ++node) {
        // Each end gives by a two-thousandth of a segment's stretch.
        CHECK(distance(state.positions[node], Vec3{0.505 * node, 0, 0}) < 0.005 / 2000);
        CHECK(length(state.velocities[node]) < 1e-5);
        CHECK(state.masses[node] == Approx(500 * pi * 1e-4 * (node % 4 == 0 ? 0.25 : 0.5)));
    }
}

TEST_CASE("hair from the library is that of the same keys") {
    Scene scene;
    scene.add("head", RigidSettings{.shape = {Sphere{0.1}}});
    scene.add("hair",
              rods::Settings{
                  .grow = rods::Growth{.object = "head", .count = 7, .curl = rods::Curl{}, .variation = 0.1},
                  .radius = 1e-4,
                  .wind = rods::Wind{.velocity = Vec3{2, 0, 0}}});
    Simulation simulation(scene);
    World world = World::from_json(R"({objects: {head: {type: rigid, shape: {type: sphere, radius: 0.1}},
        hair: {type: rod, grow: {object: head, count: 7, length: 0.1, curl: {}, variation: 0.1}, radius: 1e-4,
        wind: [2, 0, 0]}}})");
    CHECK(simulation.resolved() == world.resolved());
    simulation.step(2);
    world.step(2);
    CHECK(simulation.digest() == world.digest());
    CHECK(simulation.state<RodState>("hair").positions.size() == 7 * 21);
}

}  // namespace sim
