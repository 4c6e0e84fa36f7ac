// An obstacle that nothing pushes, as it moves through one step, and the query that every solver asks of it.
#pragma once

#include <memory>

#include "kernels/geometry/solid.hpp"

namespace sim {

struct Surface {
    double friction = 0.5;
    double restitution = 0;
};

/// What holds where two surfaces touch.
inline Surface combine(const Surface& a, const Surface& b) {
    return {sqrt(a.friction * b.friction), max(a.restitution, b.restitution)};
}

struct Collider {
    std::shared_ptr<const Solid> solid;
    Surface surface;
    Pose pose;              ///< at the start of the step
    Vec3 velocity;          ///< m/s of its origin, constant through the step
    Vec3 angular_velocity;  ///< rad/s in world axes, likewise

    bool is_moving() const { return velocity != Vec3{} || angular_velocity != Vec3{}; }

    /// The collider `seconds` later. Call it once for a substep, not for each point.
    Collider after(double seconds) const {
        Collider later = *this;
        later.pose.position += velocity * seconds;
        if (angular_velocity != Vec3{}) {
            later.pose.rotation = from_rotation_vector(angular_velocity * seconds) * pose.rotation;
        }
        return later;
    }

    /// In world axes; see Solid::distance_to.
    SurfaceDistance distance_to(const Vec3& point, double reach = infinity) const {
        const SurfaceDistance local = solid->distance_to(pose.to_local(point), reach);
        return {local.distance, rotate(pose.rotation, local.normal)};
    }

    Vec3 velocity_at(const Vec3& point) const {
        return velocity + cross(angular_velocity, point - pose.position);
    }
    Bounds bounds() const { return solid->bounds().placed(pose); }
};

}  // namespace sim
