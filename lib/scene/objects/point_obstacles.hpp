// What boids avoid and particles bounce off.
#pragma once

#include <span>
#include <vector>

#include "kernels/geometry/shapes/collider.hpp"

namespace sim::scene {

class ColliderSystem;
class RigidSystem;
class Setup;

class PointObstacles {
public:
    PointObstacles(const Setup& setup, bool with_bodies);

    /// The colliders and then the rigid bodies, each with its motion through the step being taken.
    std::span<const Collider> gather();

private:
    const ColliderSystem* colliders_;
    const RigidSystem* bodies_;  ///< null if they do not count
    std::vector<Collider> gathered_;
};

}  // namespace sim::scene
