// Small worlds of cloth for the tests.
#pragma once

#include <deque>

#include "kernels/cloth/cloth.hpp"
#include "kernels/coupling/coupling.hpp"
#include "support/catch.hpp"

namespace sim::cloth {

inline constexpr double standard_gravity = 9.81;

inline Settings sheet(const Vec2& size, std::uint32_t nx, std::uint32_t nz, const Vec3& position = {}) {
    return {.shape = {Grid{size, {nx, nz}}}, .pose = {position}};
}

inline Fabric isotropic(double stretch, double bend) { return {0.2, stretch, stretch / 2, bend}; }

/// A pin of `count` vertices, from `first` on.
inline Pin pin_run(std::uint32_t first, std::uint32_t count) {
    Pin pin{.vertices = std::vector<std::uint32_t>(count)};
    std::iota(pin.vertices.begin(), pin.vertices.end(), first);
    return pin;
}

inline Vec3 mean_of(std::span<const Vec3> points) {
    return std::accumulate(points.begin(), points.end(), Vec3{}) / static_cast<double>(points.size());
}

struct Rig {
    coupling::Coupling coupling;
    std::deque<Cloth> cloths;
    std::vector<Collider> colliders;
    std::vector<std::string> notices;
    Step step{.end_time = 1.0 / 60};

    Cloth& add(const Settings& settings) {
        coupling.add(cloths.emplace_back(settings, step.duration, notices), notices);
        return cloths.back();
    }

    Collider& add(const Shape& shape, const Vec3& position = {}) {
        return colliders.emplace_back(Collider{.solid = make_solid(shape, notices), .pose = {position}});
    }

    /// Colliders keep their velocities.
    void run(int steps) {
        for (; steps > 0; --steps, step = step.next()) {
            coupling.step(step, colliders);
            for (Collider& collider : colliders) collider = collider.after(step.duration);
        }
    }
};

/// m by which a strip, 1 m long and `across` vertices wide, has lengthened after hanging from its first row.
inline double extension_when_hung(Settings strip, std::uint32_t across, int steps) {
    strip.pins = {pin_run(0, across)};
    Rig rig;
    rig.step.gravity = {0, 0, standard_gravity};
    const Cloth& cloth = rig.add(strip);
    rig.run(steps);
    CHECK(cloth.convergence().unconverged == 0);
    return mean_of(std::span(cloth.particles().position).last(across)).z - 0.5;
}

}  // namespace sim::cloth
