// The manifolds that last from step to step. They carry the forces for a warm start, and spare a pair that
// has hardly moved its narrow phase.
#pragma once

#include "kernels/collision/solid/manifold.hpp"
#include "kernels/collision/swept_body.hpp"

namespace sim::collision {

/// A persistent manifold lies between a body a and a body or collider b, in world axes. It is in single
/// precision and relative to the centre of mass of a, in rows of four numbers that load into lanes.
struct alignas(64) PersistentManifold {
    using Scalar = float;

    struct Point {
        Vec3f offset;  ///< m from the centre of a
                       /// The solver keeps this up to date, in metres. An unused point is far from touching.
        float separation = 1e9F;
    };

    Vec3f normal;  ///< it points from b to a
    float friction = 0;
    Vec3f apart;  ///< m from the centre of b to that of a; zero if b is a collider
    float restitution = 0;
    Vec3f friction_force;        ///< N on a, in the last substep
    float twist_torque = 0;      ///< N·m on a about the normal, in the last substep
    Vec3f surface_velocity;      ///< m/s: a collider b's velocity at the centre of a
    float size = 0;              ///< m: the smaller body's size
    Vec3f surface_spin;          ///< rad/s: a collider b's angular velocity
    float staleness = 0;         ///< m that the surfaces may have moved since the points were found
    Vec3f surface_acceleration;  ///< m/s² of the surface of b under a, as a rides round on it
    /// The spread is the mean distance of the area in contact from its centre of pressure, over that of the
    /// points.
    float spread = 1;
    std::array<Point, most_points> points;
    std::array<float, most_points> forces{};  ///< N along the normal, in the last substep
    Vec3f rolling_torque;                     ///< N·m on a, in the last substep
    float rolling_resistance = 0;             ///< m

    /// Returns the deepest overlap, in metres.
    float depth() const {
        float deepest = 0;
        for (const Point& point : points) deepest = max(-point.separation, deepest);
        return deepest;
    }
};

/// What lies flat, on three points or more, does not roll.
inline double rolling_resistance_of(const Surface& surface, std::size_t point_count) {
    return point_count < 3 ? surface.rolling_resistance : 0;
}

struct ContactKey {
    using Scalar = std::uint32_t;
    Pair pair;
    /// The count is zero for two that were found not to touch, which is worth remembering if it took long.
    std::uint32_t point_count = 0;
};

/// Each key has one manifold. They are in the order of the pairs, and a pair may have several.
struct ContactCache {
    std::vector<ContactKey> keys;
    std::vector<PersistentManifold> manifolds;
};

}  // namespace sim::collision
