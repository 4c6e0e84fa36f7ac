#include "kernels/rods/joint.hpp"

#include "kernels/math/random.hpp"
#include "support/catch.hpp"

namespace sim::rods {
namespace {

Quat random_frame(Random& random) { return from_rotation_vector(random.in_unit_ball() * (2 * pi)); }

}  // namespace

TEST_CASE("a joint's turn is the rotation vector between its frames, in their axes, within 0.01%") {
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
        const Quat before = random_frame(random);
        const Vec3 turn = random.direction() * (pi / 2 * (trial + 1) / 200);
        CAPTURE(length(turn));
        REQUIRE(distance(turn_between(before, before * from_rotation_vector(turn)), turn) <
                1e-4 * length(turn));
    }
}

TEST_CASE("a joint's turn goes on growing past half a turn") {
    double last = 0;
    for (int degrees = 5; degrees <= 330; degrees += 5) {
        CAPTURE(degrees);
        const double twist = turn_between(Quat{}, from_axis_angle({1, 0, 0}, radians(degrees))).x;
        REQUIRE(twist > last);
        last = twist;
    }
}

TEST_CASE("a joint's gradient is that of its strain, by finite differences") {
    Random random(2);
    for (int trial = 0; trial < 100; ++trial) {
        const Quat before = random_frame(random),
                   after = before * from_rotation_vector(random.in_unit_ball() * 4.0);
        const Vec3 rest = random.in_unit_ball(), axis = random.direction();
        const double twisting = random.uniform(0.5, 2), bending = random.uniform(0.5, 2);
        const auto turned = [&](double of_first, double of_second) {
            return joint_between(from_axis_angle(axis, of_first) * before,
                                 from_axis_angle(axis, of_second) * after, rest, twisting, bending);
        };
        const auto [strain, gradient] = turned(0, 0);
        constexpr double step = 1e-5;
        REQUIRE(distance(strain, scaled(turn_between(before, after) - rest,
                                        Vec3{twisting, bending, bending})) < 1e-12);
        REQUIRE(distance((turned(0, step).strain - turned(0, -step).strain) / (2 * step), gradient * axis) <
                1e-8);
        REQUIRE(distance((turned(-step, 0).strain - turned(step, 0).strain) / (2 * step), gradient * axis) <
                1e-8);
        REQUIRE(distance(turned(1, 1).strain, strain) < 1e-12);
    }
}

TEST_CASE("a transported frame takes the new tangent by the shortest way, and twists by the angle") {
    Random random(3);
    for (int trial = 0; trial < 100; ++trial) {
        const Quat frame = random_frame(random);
        const Vec3 from = rotate(frame, Vec3{1, 0, 0}), axis = normalized(cross(from, random.direction()));
        const Quat bend = from_axis_angle(axis, random.uniform(0, 3));
        const double angle = random.uniform(-0.1, 0.1);
        const Quat moved = transported(frame, from, rotate(bend, from), angle),
                   wanted = bend * frame * from_axis_angle({1, 0, 0}, angle);
        REQUIRE(distance(moved.v, wanted.v) + abs(moved.w - wanted.w) < 1e-7);
    }
}

}  // namespace sim::rods
