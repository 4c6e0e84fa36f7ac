// What cloth meets besides cloth: colliders, and bodies that it pushes in return.
#pragma once

#include "kernels/geometry/shapes/collider.hpp"

namespace sim::cloth {

/// What the cloth did to a body in one step, on top of the motion that the body had without it.
struct Reaction {
    Vec3 impulse;          ///< N·s
    Vec3 angular_impulse;  ///< N·m·s about the centre of mass, in world axes
    Vec3 shift;            ///< m that the centre of mass moved
    Vec3 turn;             ///< rotation vector about it
};

struct Obstacle {
    Collider collider;        ///< as it moves through the step if no cloth touches it
    double inverse_mass = 0;  ///< 1/kg; zero for what nothing pushes
    Mat3 inverse_inertia;     ///< 1/(kg·m²) in world axes
    Vec3 center_of_mass;      ///< m in the collider's axes
    /// m/s by which its origin ends the step faster than the collider, which has its mean velocity.
    Vec3 lead;
    Vec3 angular_lead;          ///< rad/s by which it likewise ends the step turning faster
    Vec3 acceleration;          ///< m/s²; see `split_into`
    Vec3 angular_acceleration;  ///< rad/s²
    Reaction reaction;

    /// Turns the leads into accelerations that, over this many substeps, end at the same place and speed. A
    /// body that rests on cloth then presses on it steadily, rather than hitting it once in every step, and
    /// the cloth does not stop a motion that the body's own solver has stopped already.
    void split_into(int substeps, double step_duration) {
        if (substeps == 1) return;
        const double substep = step_duration / substeps;
        acceleration = lead * (2 / (step_duration - substep));
        collider.velocity -= acceleration * ((step_duration + substep) / 2);
        angular_acceleration = angular_lead * (2 / (step_duration - substep));
        collider.angular_velocity -= angular_acceleration * ((step_duration + substep) / 2);
    }

    Vec3 acceleration_at(const Vec3& point) const {
        return acceleration + cross(angular_acceleration, point - collider.pose.position);
    }

    Vec3 center() const { return collider.pose.to_world(center_of_mass); }
};

}  // namespace sim::cloth
