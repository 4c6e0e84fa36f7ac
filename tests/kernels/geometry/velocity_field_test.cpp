#include "kernels/fields/velocity_field.hpp"

#include "kernels/math/random.hpp"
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
    GridFlow grid{{{1, 0, -2}, {3, 0, 2}}, {.counts = {3, 1, 2}}};
    for (const double z : {-2, 2}) {
        for (const double x : {1, 2, 3}) grid.velocities.values.push_back(linear(x, z));
    }
    const std::vector<Flow> flows{grid};
    const VelocityField field(flows, 0);
    CHECK(distance(field.at({2.3, 9, 0.7}), linear(2.3, 0.7)) < 1e-12);
    CHECK(distance(field.at({8, 0, -5}), linear(3, -2)) < 1e-12);
}

TEST_CASE("gusts are as strong as asked, make no air, and travel with the wind") {
    const Vec3 wind{3, 0, -4};
    const std::vector<Flow> flows{UniformFlow{wind, 0.3, 0.6, GENERATE(1U, 2U)}};
    const VelocityField field(flows, 0), later(flows, 2);
    const double steepest = FlowShear(flows).steepest;
    Random random(3);
    double mean_square = 0;
    for (int sample = 0; sample < 4000; ++sample) {
        const Vec3 point = random.in_unit_ball() * 50;
        mean_square += squared_length(field.at(point) - wind) / 4000;
        if (sample >= 20) continue;
        double divergence = 0;
        for (int axis = 0; axis < 3; ++axis) {
            Vec3 shift;
            shift[axis] = 1e-5;
            const Vec3 slope = (field.at(point + shift) - field.at(point - shift)) / 2e-5;
            divergence += slope[axis];
            CHECK(length(slope) < steepest);
        }
        CHECK(abs(divergence) < 1e-6);
        CHECK(distance(later.at(point + wind * 2), field.at(point)) < 1e-9);
    }
    CHECK(sqrt(mean_square) == Approx(0.3 * 5).epsilon(0.03));
}

}  // namespace sim
