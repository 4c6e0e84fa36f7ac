#include "kernels/core/distribution.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/track.hpp"
#include "support/catch.hpp"

namespace sim {
namespace {

using test::near;

double angle_between(const Quat& a, const Quat& b) { return length(to_rotation_vector(a * inverse(b))); }

TEST_CASE("the elementary functions agree with the C library to the last digits") {
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
        const double x = random.uniform(0.01, 1), y = random.uniform(-20, 20);
        const std::pair<double, double> pairs[] = {
            {math::sin(y), std::sin(y)},       {math::cos(y), std::cos(y)},
            {math::tan(x), std::tan(x)},       {math::asin(x), std::asin(x)},
            {math::acos(x), std::acos(x)},     {math::atan2(x, y), std::atan2(x, y)},
            {math::exp(y), std::exp(y)},       {math::log(x), std::log(x)},
            {math::pow(x, y), std::pow(x, y)}, {math::cbrt(y), std::cbrt(y)}};
        for (const auto& [ours, theirs] : pairs) REQUIRE(ours == near(theirs, 1e-15 * abs(theirs)));
    }
}

TEST_CASE("the forms of a rotation agree") {
    Random random(2);
    for (int trial = 0; trial < 200; ++trial) {
        const Vec3 axis = random.direction(), point = random.in_unit_ball();
        const double angle = random.uniform(0, pi);
        const Quat rotation = from_axis_angle(axis, angle);
        const Vec3 rodrigues = point * std::cos(angle) + cross(axis, point) * std::sin(angle) +
                               axis * (dot(axis, point) * (1 - std::cos(angle)));
        REQUIRE(distance(rotate(rotation, point), rodrigues) < 1e-14);
        REQUIRE(distance(to_matrix(rotation) * point, rodrigues) < 1e-14);
        REQUIRE(distance(inverse(to_matrix(rotation)) * rodrigues, point) < 1e-14);
        REQUIRE(distance(to_rotation_vector(rotation * -1.0), axis * angle) < 1e-13);
        REQUIRE(angle_between(from_matrix(to_matrix(rotation)), rotation) < 1e-14);
    }
}

TEST_CASE("Euler angles turn about the fixed axes in the order given") {
    const Vec3 angles{pi / 2, 0, pi / 2};
    CHECK(distance(rotate(from_euler(angles, "zxy"), {1, 0, 0}), {0, 0, 1}) < 1e-15);
    CHECK(distance(rotate(from_euler(angles, "xyz"), {1, 0, 0}), {0, 1, 0}) < 1e-15);
}

TEST_CASE("a track passes through its keys and holds its ends") {
    Track<double> track;
    track.keys = {{1, 10}, {2, 20}, {4, 0}};
    const auto [interpolation, at_quarter] =
        GENERATE(std::pair{Interpolation::linear, 12.5}, std::pair{Interpolation::step, 10.0},
                 std::pair{Interpolation::smooth, 11.5625});
    track.interpolation = interpolation;
    CHECK(track.at(1.25) == at_quarter);
    CHECK(track.at(-5) == 10);
    CHECK(track.at(2) == 20);
    CHECK(track.at(9) == 0);
}

TEST_CASE("a spline through uneven keys of a parabola is that parabola") {
    Track<double> track;
    track.keys = {{0, 0}, {1, 1}, {3, 9}, {3.5, 12.25}};
    track.interpolation = Interpolation::spline;
    for (const double time : {1.1, 2.0, 2.9}) CHECK(track.at(time) == near(time * time, 1e-13));
}

TEST_CASE("a rotation track takes the short arc at a steady speed") {
    const Vec3 axis{0, 0, 1};
    Track<Quat> track;
    track.keys = {{0, {}}, {1, from_axis_angle(axis, 3) * -1.0}};
    track.interpolation = GENERATE(Interpolation::linear, Interpolation::spline);
    for (const double time : {0.25, 0.8})
        CHECK(angle_between(track.at(time), from_axis_angle(axis, 3 * time)) < 1e-14);
}

TEST_CASE("draws have the mean and the deviation asked for") {
    using Kind = Distribution::Kind;
    const double reach = sqrt(3.0) / 2;
    const Distribution from =
        GENERATE_COPY(Distribution{Kind::uniform, 2 - reach, 2 + reach}, Distribution{Kind::normal, 2, 0.5},
                      Distribution{Kind::lognormal, 2, 0.5});
    const int count = 20'000;
    double sum = 0, squares = 0;
    for (int i = 0; i < count; ++i) {
        Random stream = Random(3).branch("people").branch(i);
        const double value = from.draw(stream);
        sum += value;
        squares += square(value - 2);
    }
    CHECK(sum / count == near(2, 0.015));
    CHECK(sqrt(squares / count) == near(0.5, 0.015));
}

TEST_CASE("limits are kept by drawing again, and impossible ones are refused") {
    Random random(4);
    const Distribution limited{Distribution::Kind::normal, 0, 1, 0.5, 1};
    for (int i = 0; i < 100; ++i) REQUIRE(abs(limited.draw(random) - 0.75) < 0.25);
    CHECK_THROWS_AS((Distribution{Distribution::Kind::uniform, 0, 1, 2, 3}.draw(random)), InvalidSetting);
}

}  // namespace
}  // namespace sim
