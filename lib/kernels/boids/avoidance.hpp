// Turning away from colliders and from the walls of the bounds.
#pragma once

#include "kernels/boids/steering.hpp"
#include "kernels/geometry/search/nearby_items.hpp"
#include "kernels/geometry/shapes/collider.hpp"

namespace sim::boids {

/// The colliders of one step, which must outlive this.
class Obstacles {
public:
    Obstacles() = default;
    explicit Obstacles(std::span<const Collider> colliders);

    /// Calls `visit(collider)` for each that is within `reach` of the point, and for some others.
    template <class Visit>
    void for_each_near(const Vec3& point, double reach, const Visit& visit) const {
        nearby_.for_each_near(Bounds{point, point}.grown(reach),
                              [&](std::uint32_t index) { visit(colliders_[index]); });
    }

    /// m/s; no point of a finite collider is faster.
    double top_speed() const { return top_speed_; }

private:
    std::span<const Collider> colliders_;
    NearbyItems nearby_;
    double top_speed_ = 0;
};

/// Sweeps a ball along the boid's motion relative to each collider, and turns from what it touches.
Vec3 avoid_obstacles(const Agility& agility, const Boid& boid, const Obstacles& obstacles,
                     const AvoidObstacles& how);

/// The offset to a goal, turned along the surface of any collider that soon blocks the straight way there.
Vec3 detour(const Agility& agility, const Boid& boid, const Vec3& offset, const Obstacles& obstacles,
            const AvoidObstacles& how);

/// Begins gently, `margin` metres before the last place from which the boid could safely turn.
Vec3 stay_inside(const Agility& agility, const Boid& boid, const Bounds& box, double margin);

}  // namespace sim::boids
