#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/math/functions.hpp"
#include "spray.hpp"
#include "support/one_result.hpp"

namespace sim::particles {
namespace {

template <class Value>
double mean_of(std::size_t count, const Value& value) {
    double sum = 0;
    for (std::size_t index = 0; index < count; ++index) sum += value(index);
    return sum / static_cast<double>(count);
}

/// How far a particle is from ending half of a circular orbit.
double orbit_error(Solver solver, int steps) {
    const double radius = 0.5, speed = sqrt(2 / math::pow(1 + square(radius), 1.5)), period = 2 * pi / speed;
    TestSpray spray({.rate = 0, .attractors = {{Vec3{}, 2, radius}}, .solver = solver}, period / steps);
    spray.clock.gravity = {};
    spray.launch({1, 0, 0}, {0, speed, 0});
    return distance(spray.run(period / 2).position[0], Vec3{-1, 0, 0});
}

}  // namespace

TEST_CASE("Verlet follows the closed form under gravity, drag and wind, from the moment of birth") {
    const double drag = GENERATE(0.01, 2.0, 5000.0);
    const Vec3 start{1, 5, 0}, wind{-2, 0, 3};
    TestSpray spray({.rate = 77,
                     .lifetime = {2},
                     .mass = {2, 1},
                     .velocity = start,
                     .drag = drag,
                     .wind = {UniformFlow{wind}}});
    const Population& alive = spray.run(3);
    REQUIRE(alive.size() == 154);
    for (std::size_t i = 0; i < alive.size(); ++i) {
        const double rate = drag / spray.model.mass_of(alive.id[i]), age = alive.age[i];
        const Vec3 terminal = wind + Vec3{0, -fall / rate, 0};
        REQUIRE(age == test::near(3 - (static_cast<double>(alive.id[i]) + 0.5) / 77, 1e-9));
        REQUIRE(distance(alive.position[i],
                         terminal * age + (start - terminal) * ((1 - math::exp(-rate * age)) / rate)) < 1e-8);
    }
}

TEST_CASE("about an attractor, Verlet is of second order and semi-implicit Euler of first") {
    CHECK(orbit_error(Solver::verlet, 200) / orbit_error(Solver::verlet, 400) == Approx(4).epsilon(0.05));
    CHECK(orbit_error(Solver::semi_implicit, 400) / orbit_error(Solver::semi_implicit, 800) ==
          Approx(2).epsilon(0.05));
}

TEST_CASE("the number born is the integral of the rate, for a burst inside one step too") {
    Track<double> rate;
    rate.keys = {{0.101, 0}, {0.102, 1e5}, {0.104, 0}, {0.5, 0}, {1, 400}};
    TestSpray spray({.rate = rate});
    spray.run(0.2);
    CHECK(spray.state.born == 150);
    spray.run(1.3);
    CHECK(spray.state.born == 150 + 100 + 200);
}

TEST_CASE("a burst at time 0 is not taken to have gone on for ever") {
    Track<double> rate;
    rate.keys = {{0, 2e9}, {1e-7, 0}};
    CHECK(TestSpray({.rate = rate}).run(0.1).size() == 100);
}

TEST_CASE("random emission has the exponential gaps of a Poisson process") {
    TestSpray spray({.rate = 40'000, .emission = Emission::random});
    const Population& alive = spray.run(0.1);
    const auto separation = [&](std::size_t i) { return (alive.age[i] - alive.age[i + 1]) * 40'000; };
    CHECK(mean_of(alive.size() - 1, separation) == Approx(1).epsilon(0.05));
    CHECK(mean_of(alive.size() - 1, [&](std::size_t i) { return square(separation(i)); }) ==
          Approx(2).epsilon(0.12));
}

TEST_CASE("emitters fill their shapes evenly") {
    const auto mean_square = [](const Shape& shape, std::optional<EmitFrom> from) {
        std::vector<std::string> notices;
        const Emitter emitter(shape, from, notices);
        Random random(1);
        return mean_of(3000, [&](std::size_t) { return squared_length(emitter.draw(random).position); });
    };
    CHECK(mean_square({Sphere{2}}, {}) == Approx(0.6 * 4).epsilon(0.03));
    CHECK(mean_square({Sphere{2}}, EmitFrom::surface) == Approx(4));
    CHECK(mean_square({Grid{{6, 2}, {2, 3}}}, {}) == Approx((36 + 4) / 12.0).epsilon(0.05));
    CHECK(mean_square({Difference{{Shape{Sphere{2}}, Shape{Sphere{1}}}}}, {}) ==
          Approx(0.6 * 31 / 7).epsilon(0.03));
}

TEST_CASE("a moving emitter leaves each particle where it was at the birth") {
    Track<Vec3> path;
    path.keys = {{0, {}}, {1, {10, 0, 0}}};
    TestSpray spray(
        {.position = path, .rotation = from_axis_angle({0, 1, 0}, pi / 2), .velocity = {1, 0, 0}});
    const Population& alive = spray.run(0.5);
    for (std::size_t i = 0; i < alive.size(); ++i) {
        REQUIRE(alive.position[i].x == Approx(10 * (0.5 - alive.age[i])));
        REQUIRE(alive.velocity[i].z == Approx(-1));
    }
}

TEST_CASE("a particle flies the same alone as in the lanes of a vector") {
    use_vector_path(GENERATE(VectorPath::baseline, widest_vector_path()));
    const GridFlow shear{{{}, {1, 1, 1}}, {.counts = {1, 2, 1}, .values = {{}, {3, 0, 1}}}};
    const Settings settings{.rate = 0,
                            .size = {0.1, 0.1},
                            .mass = {1, 0.9},
                            .drag = 3,
                            .wind = {VortexFlow{}, shear},
                            .attractors = {{Vec3{0, 2, 0}}},
                            .solver = GENERATE(Solver::verlet, Solver::semi_implicit)};
    TestSpray alone(settings), together(settings);
    for (TestSpray* spray : {&alone, &together}) spray->add({Box{{9, 1, 9}}});
    alone.launch({1, 1, 0}, {});
    for (int i = 0; i < 8; ++i) together.launch({1, 1, 0}, {});
    CHECK(alone.run(1).position[0] == together.run(1).position[0]);
}

TEST_CASE("particles give one result, also from their state alone", "[slow]") {
    test::check_one_result([] {
        TestSpray spray({.emitter = {Shape{Sphere{0.5}}},
                         .position = Vec3{0, 1, 0},
                         .rate = 20'000,
                         .emission = Emission::random,
                         .lifetime = {0.6, 0.3},
                         .velocity_spread = 3,
                         .surface = {0.3, 0.5}});
        spray.add({Plane{}});
        spray.run(0.5);
        if (thread_count() == 2) spray.scratch = {};
        CHECK(std::ranges::is_sorted(spray.run(0.5).id));
        return test::bytes_of(spray.state);
    });
}

TEST_CASE("particle settings that cannot be simulated are refused") {
    const Settings settings =
        GENERATE(Settings{.rate = 1e12}, Settings{.lifetime = {1, 2}}, Settings{.size = {0, 1}},
                 Settings{.mass = {1, 1}}, Settings{.emitter = {Shape{Plane{}}}},
                 Settings{.emitter = {Shape{Grid{{1, 1}, {2, 2}}}, EmitFrom::volume}});
    CHECK_THROWS_AS(TestSpray(settings), InvalidSetting);
}

TEST_CASE("A rate of many keys is refused just if one lifetime of it is too many particles") {
    const double share = GENERATE(0.99, 1.01);
    Settings settings;
    settings.lifetime.mean = 2;
    settings.rate.keys.clear();
    // A sawtooth from 5 s to 9 s, whose mean is half its peak.
    for (int key = -100; key <= 1200; ++key)
        settings.rate.keys.push_back(
            {key / 100.0, key > 500 && key < 900 ? key % 2 * share * limits::most_particles : 0});
    if (share > 1) {
        CHECK_THROWS_AS(TestSpray(settings), InvalidSetting);
    } else {
        CHECK_NOTHROW(TestSpray(settings));
    }
}

}  // namespace sim::particles
