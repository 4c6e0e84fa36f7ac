#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/functions.hpp"
#include "spray.hpp"
#include "support/catch.hpp"

namespace sim::particles {

TEST_CASE("a particle bounces to e² of its height, whatever the step, and comes to rest") {
    TestSpray spray({.rate = 0, .size = {0.2}, .surface = {0, 0.8}}, GENERATE(1.0 / 24, 1.0 / 200));
    spray.add(GENERATE(Shape{Plane{}}, Shape{Grid{{40, 40}, {3, 3}}}, Shape{Box{{40, 2, 40}}, {{0, -1, 0}}}));
    spray.launch({0, 1.1, 0.3}, {1, 0, 0});
    const Population& alive = spray.run(0.75);
    CHECK(alive.position[0].y - 0.1 + square(alive.velocity[0].y) / (2 * fall) == test::near(0.64, 1e-5));
    spray.run(6.25);
    CHECK(alive.position[0].y == test::near(0.1, 1e-5));
    CHECK(alive.position[0].x == test::near(7, 0.01));
    CHECK(distance(alive.velocity[0], Vec3{1, 0, 0}) < 1e-9);
}

TEST_CASE("a bounce takes Coulomb's share of the sliding speed") {
    TestSpray spray({.rate = 0, .surface = {0.2, 0.5}});
    spray.clock.gravity = {};
    spray.add({Plane{}}, {0.2, 0});
    spray.launch({0, 0.1, 0}, {3, -2, 0});
    CHECK(distance(spray.run(0.2).velocity[0], Vec3{3 - 0.2 * 1.5 * 2, 1, 0}) < 1e-9);
}

TEST_CASE("on a slope a particle sticks or slides as friction says") {
    const double angle = radians(30), friction = GENERATE(0.0, 0.3, 0.7);
    const Vec3 normal{math::sin(angle), math::cos(angle), 0};
    TestSpray spray({.rate = 0, .surface = {friction, GENERATE(0.0, 0.6)}});
    spray.add({Plane{normal}}, {friction, 0});
    spray.launch({}, {});
    CHECK(length(spray.run(2).position[0]) ==
          test::near(2 * fall * max(normal.x - friction * normal.y, 0.0), 1e-3));
}

TEST_CASE("a particle slides along a groove") {
    TestSpray spray({.rate = 0, .surface = {0, 0}});
    const double flatness = GENERATE(0.3, 1.0, 3.0);
    for (const double side : {-1, 1}) spray.add({Plane{normalized(Vec3{side, flatness, 0})}});
    spray.launch({0, 0.2, 0}, {0, 0, 1});
    const Population& alive = spray.run(2);
    CHECK(distance(alive.position[0], Vec3{0, 0, 2}) < 1e-3);
    CHECK(distance(alive.velocity[0], Vec3{0, 0, 1}) < 0.01);
}

TEST_CASE("a moving wall throws a particle off at twice its speed") {
    TestSpray spray({.rate = 0, .surface = {0, 1}});
    spray.clock.gravity = {};
    spray.add({Box{{0.01, 1, 1}}}).velocity = {20, 0, 0};
    spray.launch({1.005, 0, 0}, {});
    const Population& alive = spray.run(0.1);
    CHECK(alive.velocity[0].x == Approx(40));
    CHECK(alive.position[0].x == test::near(3.005, 1e-4));
}

TEST_CASE("no particle leaves a closed vessel with thin walls", "[slow]") {
    TestSpray spray({.rate = 300,
                     .lifetime = {9},
                     .velocity_spread = GENERATE(1.0, 80.0),
                     .surface = {GENERATE(0.0, 0.5), 0.7}});
    const Shape outside{Sphere{1.001}}, inside{Sphere{1}};
    spray.add({Difference{{outside, inside}}}).angular_velocity = {0, GENERATE(0.0, 2.0), 0};
    double farthest = 0;
    for (const Vec3& position : spray.run(3).position) farthest = max(farthest, length(position));
    CHECK(farthest <= 1);
}

TEST_CASE("no particle falls through a curved sheet", "[slow]") {
    Mesh bowl = tessellate({Grid{{8, 8}, {12, 12}}});
    for (Vec3& vertex : bowl.vertices) vertex.y = squared_length(vertex) / 4;
    TestSpray spray({.position = Vec3{0.5, 1, 0},
                     .rate = 200,
                     .lifetime = {9},
                     .size = {GENERATE(0.0, 0.02)},
                     .velocity_spread = 4,
                     .surface = {GENERATE(0.0, 0.5), 0.3}});
    spray.add({MeshShape{std::make_shared<Mesh>(bowl)}});
    double lowest = infinity;
    for (const Vec3& at : spray.run(3).position)
        lowest = min(lowest, at.y - (square(at.x) + square(at.z)) / 4);
    CHECK(lowest >= 0);
}

}  // namespace sim::particles
