#include "kernels/core/errors.hpp"
#include "kernels/math/functions.hpp"
#include "spray.hpp"
#include "support/one_result.hpp"

namespace sim::particles {
namespace {

double log_uniform(Random& random, double low, double high) {
    return low * math::pow(high / low, random.uniform());
}

double orbital_energy(const std::vector<Attractor>& attractors, const Vec3& position, const Vec3& velocity) {
    double energy = squared_length(velocity) / 2;
    for (const Attractor& each : attractors)
        energy -= each.strength / sqrt(squared_length(position - each.position.at(0)) + square(each.radius));
    return energy;
}

TestSpray weightless(const Settings& settings) {
    TestSpray spray(settings);
    spray.clock.gravity = {};
    return spray;
}

}  // namespace

TEST_CASE("a circular orbit keeps its phase, however many turns it makes in a step") {
    const double strength = GENERATE(1.0, 100.0, 1e4), radius = 0.1;
    const double rate = sqrt(strength / math::pow(2 * square(radius), 1.5));
    const Vec3 carrier = GENERATE(Vec3{}, Vec3{30, 0, 4});
    Track<Vec3> centre;
    centre.keys = {{0, {}}, {1, carrier}};
    TestSpray spray = weightless({.rate = 0,
                                  .attractors = {{centre, strength, radius}},
                                  .solver = GENERATE(Solver::verlet, Solver::semi_implicit)});
    spray.launch({radius, 0, 0}, carrier + Vec3{0, rate * radius, 0});
    const Vec3 exact = carrier + Vec3{math::cos(rate), math::sin(rate), 0} * radius;
    CHECK(distance(spray.run(1).position[0], exact) < 1e-3 * radius);
}

TEST_CASE("an eccentric orbit closes after Kepler's period") {
    const double eccentricity = GENERATE(0.5, 0.99, 0.9999), period = 0.1;
    const double strength = square(2 * pi / period), farthest = 1 + eccentricity;
    TestSpray spray = weightless({.rate = 0, .attractors = {{Vec3{}, strength, 1e-9}}});
    spray.launch({farthest, 0, 0}, {0, sqrt(strength * (1 - eccentricity) / farthest), 0});
    CHECK(distance(spray.run(10 * period).position[0], Vec3{farthest, 0, 0}) < 1e-4);
}

TEST_CASE("a particle that passes an attractor between two steps is deflected by Rutherford's angle") {
    const double strength = GENERATE(5.0, -5.0), miss = 0.002, speed = 100;
    TestSpray spray = weightless({.rate = 0, .attractors = {{Vec3{}, strength, 1e-6}}});
    spray.launch({-100.8, miss, 0}, {speed, 0, 0});
    const Vec3 velocity = spray.run(2).velocity[0];
    CHECK(math::atan2(-velocity.y, velocity.x) ==
          Approx(2 * math::atan2(strength, miss * square(speed))).epsilon(1e-3));
}

TEST_CASE("random orbits keep their energy", "[slow]") {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        Random random(seed);
        const double size = log_uniform(random, 0.01, 10), rate = log_uniform(random, 0.5, 300);
        Settings settings{.rate = 0};
        for (std::uint64_t i = 0; i <= seed % 3; ++i) {
            settings.attractors.push_back({random.in_unit_ball() * size, square(rate * size) * size,
                                           size * log_uniform(random, 1e-6, 1)});
        }
        const Vec3 position = random.in_unit_ball() * size;
        const double escape = sqrt(-2 * orbital_energy(settings.attractors, position, {}));
        const Vec3 velocity = seed % 2 == 0 ? Vec3{} : random.in_unit_ball() * (0.9 * escape);
        TestSpray spray = weightless(settings);
        spray.launch(position, velocity);
        const Population& alive = spray.run(3);
        CAPTURE(seed);
        CHECK(orbital_energy(settings.attractors, alive.position[0], alive.velocity[0]) ==
              Approx(orbital_energy(settings.attractors, position, velocity)).epsilon(2e-3));
    }
}

TEST_CASE("in the core of a strong attractor, with drag, a particle is a damped oscillator") {
    const double rate = 500, drag = GENERATE(5.0, 300.0), time = 1.0 / 60, start = 1e-4;
    TestSpray spray = weightless({.rate = 0, .drag = drag, .attractors = {{Vec3{}, square(rate), 1}}});
    spray.launch({start, 0, 0}, {});
    const double damped = sqrt(square(rate) - square(drag / 2)), phase = damped * time;
    CHECK(spray.run(time).position[0].x / start ==
          test::near(math::exp(-drag * time / 2) * (math::cos(phase) + drag / 2 / damped * math::sin(phase)),
                     1e-6));
}

TEST_CASE("a tracer goes round a tight vortex at the speed of the wind") {
    const double radius = 0.02, speed = 10, angle = speed / radius * 0.5;
    const Vec3 carrier = GENERATE(Vec3{}, Vec3{3, 0, 0});
    Track<Vec3> centre;
    centre.keys = {{0, {}}, {1, carrier}};
    TestSpray spray =
        weightless({.rate = 0,
                    .drag = 1e12,
                    .wind = {VortexFlow{centre, {0, 0, 1}, radius, speed}, UniformFlow{carrier}}});
    spray.launch({radius, 0, 0}, carrier + Vec3{0, speed, 0});
    const Vec3 exact = carrier * 0.5 + Vec3{math::cos(angle), math::sin(angle), 0} * radius;
    CHECK(distance(spray.run(0.5).position[0], exact) < 1e-3 * radius);
}

TEST_CASE("a particle feels a jet that it crosses between two steps") {
    // The jet's profile is a triangle, 2 cm wide and 50 m/s high. Drag gives rate · area / speed sideways.
    GridFlow jet{{{-1, 0, 0}, {1, 0, 0}}, {.counts = {201, 1, 1}, .values = std::vector<Vec3>(201)}};
    jet.velocities.values[100] = {0, 50, 0};
    const double drag = 1, speed = 30, start = -0.25;
    TestSpray spray = weightless({.rate = 0, .drag = drag, .wind = {jet}});
    spray.launch({start, 0, 0}, {speed, 0, 0});
    const Vec3 velocity = spray.run(0.1).velocity[0];
    CHECK(velocity.y / velocity.x == Approx(drag * 0.5 / square(speed + drag * start)).epsilon(0.02));
}

TEST_CASE("a particle that bounces on a planet keeps its energy") {
    const Settings settings{
        .rate = 0, .attractors = {{Vec3{}, GENERATE(1.0, 100.0), 0.01}}, .surface = {0, 1}};
    TestSpray spray = weightless(settings);
    spray.add({Sphere{0.1}});
    const Vec3 position{0.2, 0, 0}, velocity{0, sqrt(settings.attractors[0].strength), 0};
    spray.launch(position, velocity);
    const Population& alive = spray.run(2);
    CHECK(length(alive.position[0]) > 0.1);
    CHECK(orbital_energy(settings.attractors, alive.position[0], alive.velocity[0]) ==
          Approx(orbital_energy(settings.attractors, position, velocity)).epsilon(1e-5));
}

TEST_CASE("particles come to rest on a rough floor beside a strong attractor that lies on it") {
    TestSpray spray({.rate = 0, .attractors = {{Vec3{0, -0.002, 0}, 10, 0.01}}, .surface = {0.5, 0.3}});
    spray.add({Plane{}});
    spray.launch({0.3, 0.2, 0}, {0, 0, 1});
    const Population& alive = spray.run(2);
    // Friction holds it only where the pull is within the cone of friction.
    CHECK(length(alive.position[0]) <= 0.5 * 0.002 * 1.01);
    CHECK(length(alive.velocity[0]) < 1e-9);
}

TEST_CASE("an orbit that cannot be followed is a divergence") {
    const auto [strength, radius, start] =
        GENERATE(table<double, double, double>({{1e9, 1e-3, 1e-3}, {1, 1e-9, 1}}));
    TestSpray spray = weightless({.rate = 0, .attractors = {{Vec3{100, 0, 0}, strength, radius}}});
    spray.launch({100 + start, 0, 0}, {});
    CHECK_THROWS_AS(spray.run(2), Divergence);
}

TEST_CASE("a particle in a tight orbit leaves its neighbours' steps alone") {
    const Settings settings{.rate = 0, .attractors = {{Vec3{}, 1, 0.01}}};
    TestSpray alone = weightless(settings), together = weightless(settings);
    for (TestSpray* spray : {&alone, &together}) spray->launch({3, 0, 0}, {0, 0.5, 0});
    for (int i = 0; i < 7; ++i) together.launch({0.01, 0, 0}, {0, 1, 0});
    CHECK(alone.run(1).position[0] == together.run(1).position[0]);
}

TEST_CASE("stiff forces among colliders give one result", "[slow]") {
    test::check_one_result([] {
        TestSpray spray({.emitter = {Shape{Sphere{2}}},
                         .rate = 50'000,
                         .mass = {1, 0.5},
                         .velocity_spread = 3,
                         .drag = 2,
                         .wind = {VortexFlow{Vec3{1, 0, 0}, {0, 1, 0}, 0.1, 5}},
                         .attractors = {{Vec3{}, 3, 0.02}},
                         .surface = {0.3, 0.5}});
        spray.add({Difference{{Shape{Sphere{3}}, Shape{Sphere{2.1}}}}}).angular_velocity = {0, 1, 0};
        spray.run(0.2);
        return test::bytes_of(spray.state);
    });
}

}  // namespace sim::particles
