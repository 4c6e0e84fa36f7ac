// Drops a cotton sheet on a sphere, and prints where its middle and a corner are after a second.
#include <cstdio>
#include <sim/cloth.hpp>

int main() {
    sim::ClothSimulation simulation;
    simulation.add_collider({sim::Sphere{.radius = 0.25}});

    sim::cloth::Settings sheet;
    sheet.shape = {sim::Grid{.size = {1, 1}, .resolution = {21, 21}}};
    sheet.pose.position = {0, 0.3, 0};
    sheet.material = sim::cloth::cotton;
    const std::size_t cloth = simulation.add_cloth(sheet);

    for (int step = 0; step < 60; ++step) simulation.step();

    const std::vector<sim::Vec3> vertices = simulation.mesh(cloth).vertices;
    std::printf("middle %.17g\ncorner %.17g\n", vertices[vertices.size() / 2].y, vertices.front().y);
}
