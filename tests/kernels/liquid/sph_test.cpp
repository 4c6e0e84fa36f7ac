#include <functional>

#include "kernels/liquid/liquid.hpp"
#include "kernels/math/functions.hpp"
#include "support/one_result.hpp"

namespace sim::liquid {
namespace {

constexpr double sph_gravity = 9.81;

Shape box_between(const Vec3& low, const Vec3& high) {
    return {Box{high - low}, {.position = (low + high) / 2.0}};
}

/// A slab that is one cell thick, filled to `level`.
Settings sph_slab(double width, double height, double cell, double level) {
    return {.domain = {.max = {width, height, cell}},
            .cell_size = cell,
            .fill = {{Plane{.offset = level}}},
            .solver = Method::sph};
}

struct SphSample {
    Vec3 place, velocity;
    double pressure;
};

class SphTank {
public:
    explicit SphTank(const Settings& settings, const Vec3& gravity = {0, -sph_gravity, 0},
                     const std::vector<Shape>& solids = {})
        : liquid(settings, notices_), step{.gravity = gravity} {
        for (const Shape& shape : solids) colliders.push_back({.solid = make_solid(shape, notices_)});
        liquid.start({colliders}, step, notices_);
    }

    void run(int steps) {
        for (; steps > 0; --steps, step = step.next()) {
            liquid.step({colliders}, step);
            for (Collider& collider : colliders) collider = collider.after(step.duration);
        }
    }

    std::vector<SphSample> samples() const {
        std::vector<SphSample> all;
        for (const Particle& particle : liquid.particles().all)
            all.push_back({liquid.grid().to_world(particle.place.as<double>()),
                           particle.velocity().as<double>(), particle.pressure});
        return all;
    }
    double mean(const std::function<double(const SphSample&)>& of) const {
        double sum = 0;
        for (const SphSample& sample : samples()) sum += of(sample);
        return sum / static_cast<double>(liquid.particles().size());
    }
    double most(const std::function<double(const SphSample&)>& of) const {
        double top = -infinity;
        for (const SphSample& sample : samples()) top = max(top, of(sample));
        return top;
    }
    double mean_height() const {
        return mean([](const SphSample& at) { return at.place.y; });
    }
    double mean_flow() const {
        return mean([](const SphSample& at) { return at.velocity.x; });
    }
    /// The root mean square of the pressure's error in water at rest, in m of water.
    double head_error(double level) const {
        return sqrt(mean([&](const SphSample& at) {
            return square(at.pressure / (1000 * sph_gravity) - (level - at.place.y));
        }));
    }

private:
    std::vector<std::string> notices_;

public:
    Liquid liquid;
    Step step;
    std::vector<Collider> colliders;
};

TEST_CASE("SPH water rests at its level and pressure, in walls and in a thin cup alike") {
    Settings settings = sph_slab(0.2, 0.3, 0.02, 0.2);
    std::vector<Shape> solids;
    const std::string vessel = GENERATE("walls", "solids that lie in the walls", "cup");
    if (vessel == "cup") {
        settings.domain.min = {-0.06, -0.06, 0};
        settings.domain.max.x = 0.26;
        settings.fill = {box_between({0, 0, -1}, {0.2, 0.2, 1})};
        solids = {{Difference{
            {box_between({-0.002, -0.002, -1}, {0.202, 0.28, 1}), box_between({0, 0, -2}, {0.2, 1, 2})}}}};
    } else if (vessel != "walls") {
        solids = {{Plane{}}, {Plane{.normal = {1, 0, 0}}}, box_between({-1, -1, -1}, {1, 0, 1})};
    }
    CAPTURE(vessel);
    SphTank tank(settings, {0, -sph_gravity, 0}, solids);
    CHECK(tank.head_error(0.2) < 0.004);
    tank.run(45);
    CHECK(tank.head_error(0.2) < 0.004);
    CHECK(abs(tank.mean_height() - 0.1) < 0.001);
    CHECK(sqrt(tank.mean([](const SphSample& at) { return squared_length(at.velocity); })) < 0.03);
}

TEST_CASE("SPH water sloshes with Lamb's period") {
    constexpr double width = 0.4, depth = 0.2;
    const double period = 2 * pi / sqrt(sph_gravity * pi / width * std::tanh(pi * depth / width));
    SphTank tank(sph_slab(width, 0.3, 0.025, depth),
                 Vec3{math::sin(0.08), -math::cos(0.08), 0} * sph_gravity);
    tank.step.duration = period / 40;
    tank.run(10);
    const double first = tank.mean_flow();
    tank.run(29);
    CHECK(tank.mean_flow() < 0);
    tank.run(2);
    CHECK(tank.mean_flow() > 0);
    tank.run(9);
    CHECK(abs(tank.mean_flow() / first - 1) < 0.2);
}

TEST_CASE("an SPH puddle slides down a slope without friction") {
    Settings settings = sph_slab(0.8, 0.5, 0.02, 0);
    const Vec3 normal{0.28, 0.96, 0}, down{0.96, -0.28, 0}, center{0.25, 0.3, 0};
    settings.viscosity = 0;
    settings.fill = {{Sphere{0.12}, {.position = center}}};
    SphTank tank(settings, {0, -sph_gravity, 0}, {{Plane{normal, dot(normal, center)}}});
    tank.run(9);
    CHECK(abs(tank.mean([&](const SphSample& at) { return dot(at.velocity, down); }) /
                  (0.28 * sph_gravity * 0.15) -
              1) < 0.005);
}

TEST_CASE("an SPH film of honey has Nusselt's speed, on a wall and on a solid") {
    const bool is_on_solid = GENERATE(false, true);
    Settings settings = sph_slab(0.005, 0.03, 0.0025, 0.02);
    settings.density = 1400;
    settings.viscosity = 10;
    settings.domain.sides[0] = settings.domain.sides[1] = PeriodicSide{};
    if (is_on_solid) {
        settings.domain.min.y = -0.005;
    } else {
        settings.domain.sides[2] = NoSlipSide{};
    }
    SphTank tank(settings, Vec3{0.28, -0.96, 0} * sph_gravity,
                 is_on_solid ? std::vector<Shape>{{Plane{}}} : std::vector<Shape>{});
    tank.run(12);
    CHECK(abs(tank.mean_flow() / (1400 * 0.28 * sph_gravity * square(0.02) / 30) - 1) < 0.06);
}

TEST_CASE("a moving wall shears SPH honey evenly") {
    Settings settings = sph_slab(0.02, 0.06, 0.01, 1);
    settings.viscosity = 20;
    settings.domain.sides = {PeriodicSide{}, PeriodicSide{}, NoSlipSide{}, NoSlipSide{Vec3{0.03, 0, 0}}};
    SphTank tank(settings, {});
    tank.run(15);
    CHECK(tank.most([](const SphSample& at) { return abs(at.velocity.x - at.place.y / 2); }) < 0.001);
}

TEST_CASE("SPH viscosity leaves a spinning ball its spin") {
    Settings settings{.domain = {{-0.06, -0.06, -0.06}, {0.06, 0.06, 0.06}},
                      .cell_size = 0.02,
                      .viscosity = 100,
                      .fill = {{Sphere{0.04}}},
                      .solver = Method::sph};
    settings.velocity = {VortexFlow{.radius = 100, .speed = 50}};  // 1 rad/s
    SphTank tank(settings, {});
    tank.run(20);
    CHECK(tank.most([](const SphSample& at) {
        return distance(at.velocity, cross({0, 1, 0}, at.place));
    }) < 0.001);
}

TEST_CASE("an SPH disc holds Laplace's pressure") {
    constexpr double radius = 0.002, cell = radius / 6;
    SphTank tank({.domain = {{-0.003, -0.003, 0}, {0.003, 0.003, cell}},
                  .cell_size = cell,
                  .surface_tension = 0.072,
                  .fill = {{Cylinder{radius, 1}, {.rotation = from_rotation_vector(Vec3{pi / 2, 0, 0})}}},
                  .solver = Method::sph},
                 {});
    tank.step.duration = 1e-3;
    tank.run(12);
    const auto is_deep = [](const SphSample& at) { return length(at.place) < radius / 2 ? 1.0 : 0.0; };
    const double pressure =
        tank.mean([&](const SphSample& at) { return is_deep(at) * at.pressure; }) / tank.mean(is_deep);
    CHECK(abs(pressure / (0.072 / radius) - 1) < 0.08);
}

TEST_CASE("a thin plate sweeps SPH water before it") {
    SphTank tank(sph_slab(0.4, 0.6, 0.02, 0.08), {0, -sph_gravity, 0},
                 {box_between({0.1, -1, -1}, {0.1005, 1, 1})});
    const auto share_behind = [&](double x) {
        return tank.mean([&](const SphSample& at) { return at.place.x < x ? 1.0 : 0.0; });
    };
    CHECK(share_behind(0.1) == 0.25);
    tank.colliders[0].velocity = {1, 0, 0};
    tank.run(9);
    CHECK(share_behind(0.25) == 0.25);
}

TEST_CASE("an inflow and a sunken source raise SPH water by their volume") {
    Settings settings = sph_slab(0.16, 0.3, 0.02, 0.1);
    if (GENERATE(false, true)) {
        settings.domain.sides[2] = InflowSide{{UniformFlow{Vec3{0, 0.06, 0}}}};
    } else {
        settings.sources = {{box_between({0.06, 0.02, 0}, {0.1, 0.06, 0.02}), 0.06 * 0.16 * 0.02}};
    }
    SphTank tank(settings);
    tank.run(50);
    CHECK(abs(2 * tank.mean_height() - 0.15) < 0.005);
}

TEST_CASE("SPH has one result, and its scratch is no part of it") {
    Settings settings = sph_slab(0.4, 0.3, 0.02, 0.14);
    settings.domain.max.z = 0.08;
    settings.viscosity = 1;
    settings.surface_tension = 0.5;
    const auto state_after = [&](bool forgets) {
        SphTank tank(settings, {3, -sph_gravity, 1}, {{Sphere{0.05}, {.position = {0.2, 0.1, 0.02}}}});
        tank.run(1);
        if (forgets) tank.liquid.release_scratch();
        tank.run(1);
        return test::bytes_of(tank.liquid);
    };
    bool forgets = false;
    test::check_one_result([&] { return state_after(std::exchange(forgets, true)); });
}

}  // namespace
}  // namespace sim::liquid
