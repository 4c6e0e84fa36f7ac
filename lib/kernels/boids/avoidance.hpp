// Turning away from colliders and from the walls of the bounds.
#pragma once

#include "kernels/boids/steering.hpp"
#include "kernels/geometry/collider.hpp"

namespace sim::boids {

/// Sweeps a ball along the boid's motion relative to each collider, and turns from what it touches.
Vec3 avoid_obstacles(const Agility& agility, const Boid& boid, std::span<const Collider> colliders,
                     const AvoidObstacles& how);

/// The offset to a goal, turned along the surface of any collider that soon blocks the straight way there.
Vec3 detour(const Agility& agility, const Boid& boid, const Vec3& offset, std::span<const Collider> colliders,
            const AvoidObstacles& how);

/// Begins gently, `margin` metres before the last place from which the boid could safely turn.
Vec3 stay_inside(const Agility& agility, const Boid& boid, const Bounds& box, double margin);

}  // namespace sim::boids
