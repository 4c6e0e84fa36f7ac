// A soft body from its settings, held to the scene that says the same and to free fall.
#include <cstddef>
#include <sim/soft.hpp>
#include <sim/world.hpp>

#include "support/catch.hpp"

namespace sim {

TEST_CASE("a soft body from the library falls freely, as the same keys do") {
    Scene scene;
    scene.add("jelly", soft::Settings{.shape = {Box{{0.2, 0.1, 0.1}}},
                                      .velocity = {1, 0, 0},
                                      .element_size = 0.1,
                                      .material = {.density = 500, .model = soft::Model::corotated},
                                      .stepping = Stepping::implicit_steps});
    Simulation simulation(scene);
    World world =
        World::from_json(R"({objects: {jelly: {type: soft, shape: {type: box, size: [0.2, 0.1, 0.1]},
        velocity: [1, 0, 0], element_size: 0.1, material: {density: 500, model: corotated}, stepping: implicit}}})");
    CHECK(simulation.resolved() == world.resolved());
    simulation.step(6);
    world.step(6);
    CHECK(simulation.digest() == world.digest());

    const auto state = simulation.state<SoftState>("jelly");
    const double time = simulation.time();
    CHECK(state.triangles.size() == 2 * state.positions.size() - 4);
    for (const Vec3& velocity : state.velocities) CHECK(distance(velocity, Vec3{1, -9.81 * time, 0}) < 1e-4);
    Vec3 moment;  // of 1 kg
    for (std::size_t node = 0; node < state.nodes.size(); ++node)
        moment += state.nodes[node] * state.node_masses[node];
    CHECK(distance(moment, Vec3{time, -9.81 * time * time / 2, 0}) < 1e-6);
}

}  // namespace sim
