#include "kernels/fields/velocity_field.hpp"

#include "support/catch.hpp"

namespace sim {

TEST_CASE("a vortex is right-handed, fastest at its radius, and adds to other flows") {
    const std::vector<Flow> flows{VortexFlow{Vec3{1, 0, 0}, {0, 0, 1}, 2, 3}, UniformFlow{Vec3{0, 0, 5}}};
    const VelocityField field(flows, 0);
    CHECK(field.at({3, 0, 7}) == Vec3{0, 3, 5});
    CHECK(field.at({1, 0, 0}) == Vec3{0, 0, 5});
    CHECK(field.at({1, 4, 0}).x == Approx(-2.4));
}

TEST_CASE("a grid flow reproduces a linear field, and holds it outside") {
    const auto linear = [](double x, double z) { return Vec3{x + z, 2 * z, 1 - x}; };
    GridFlow grid{{{1, 0, -2}, {3, 0, 2}}, {3, 1, 2}};
    for (const double z : {-2, 2}) {
        for (const double x : {1, 2, 3}) grid.velocities.push_back(linear(x, z));
    }
    const std::vector<Flow> flows{grid};
    const VelocityField field(flows, 0);
    CHECK(distance(field.at({2.3, 9, 0.7}), linear(2.3, 0.7)) < 1e-12);
    CHECK(distance(field.at({8, 0, -5}), linear(3, -2)) < 1e-12);
}

}  // namespace sim
