// A liquid from its settings, held to the scene that says the same.
#include <sim/liquid.hpp>
#include <sim/world.hpp>

#include "support/catch.hpp"

namespace sim {

TEST_CASE("a liquid from the library is that of the same keys, and its tap can be turned") {
    Scene scene;
    scene.add("water",
              liquid::Settings{.domain = {{0, 0, 0}, {0.2, 0.2, 0.1}},
                               .cell_size = 0.02,
                               .fill = {{Plane{.offset = 0.04}}},
                               .sources = {{.shape = {Sphere{0.03}, {{0.1, 0.15, 0.05}}}, .rate = 0.0}}});
    Simulation simulation(scene);
    World world =
        World::from_json(R"({objects: {water: {type: liquid, domain: {min: [0, 0, 0], max: [0.2, 0.2, 0.1]},
        cell_size: 0.02, fill: [{type: plane, offset: 0.04}],
        sources: [{shape: {type: sphere, radius: 0.03, position: [0.1, 0.15, 0.05]}, rate: 0}]}}})");
    CHECK(simulation.resolved() == world.resolved());
    for (Simulation* each : std::initializer_list<Simulation*>{&simulation, &world}) {
        each->set("objects.water.sources.0.rate", 6e-4);
        each->step(10);
    }
    CHECK(simulation.digest() == world.digest());
    const auto water = simulation.state<LiquidState>("water");
    CHECK(static_cast<double>(water.positions.size()) * water.particle_mass == Approx(0.8 + 0.1));
}

}  // namespace sim
