// Bodies as the substeps see them, and the soft constraints that act on them.
//
// Angular velocities are held in the body's principal axes at the start of the step and scaled by the roots
// of its moments of inertia. The inertia is then the identity, so one vector serves a constraint both to read
// a speed and to apply an impulse.
#pragma once

#include <vector>

#include "kernels/math/rotation.hpp"

namespace sim::rigid {

/// A velocity, or a displacement since the start of the step.
template <class T>
struct Motion {
    Vector3<T> linear, angular;
};

/// A Motion in two rows of four numbers.
struct alignas(32) PackedMotion {
    Vec3f linear;
    float unused_after_linear = 0;
    Vec3f angular;
    float unused_after_angular = 0;
};

/// Three rows of four numbers: the matrix that takes a torque in world axes to the scaled axes.
struct PackedInertia {
    Vec3f x;
    float inverse_mass = 0;
    Vec3f y;
    float unused_after_y = 0;
    Vec3f z;
    float unused_after_z = 0;

    Mat3 scaling() const { return Matrix3<float>{x, y, z}.as<double>(); }
};

/// What a step has done to a body.
struct BodyAccount {
    float gained = 0;   ///< J of kinetic energy
    float fallen = 0;   ///< J of work by gravity and loads
    float kinetic = 0;  ///< J: the most that it had
    float sunk = 0;     ///< m: the deepest overlap at a contact that is not undoing it
    float missed = 0;   ///< m: the deepest that it may have gone into something with which it had no contact
};

/// A run of the places that an IslandPlan gives the bodies.
struct Slots {
    std::uint32_t first = 0, end = 0;
};

/// Marks a body that no impact has reached.
inline constexpr float no_moment = -1;

/// The bodies by slot. One more at the end stands for the world and all colliders, and stays zero.
struct SolverBodies {
    std::vector<PackedInertia> inertia;
    std::vector<PackedMotion> velocity;
    /// What the velocity would be without this substep's impulses. The difference is the next substep's warm
    /// start, which so costs no pass over the constraints.
    std::vector<PackedMotion> unconstrained;
    std::vector<PackedMotion> shift;
    std::vector<PackedMotion>
        push;  ///< what its load adds to the velocity in a substep; empty if none has any
    std::vector<float> first_energy;  ///< J, kinetic
    std::vector<float> depth;         ///< m, of the deepest overlap at the end of the step
    std::vector<float> sunk;          ///< m, of the deepest that has not shrunk by a tenth
    std::vector<float> moment;        ///< s into the coming substep at which an impact reaches the body

    float kept_depth_share = 0.9F;  ///< what is left of an overlap that shrinks by a tenth in a step

    explicit SolverBodies(std::size_t count)
        : inertia(count + 1),
          velocity(count + 1),
          unconstrained(count + 1),
          shift(count + 1),
          first_energy(count),
          depth(count),
          sunk(count),
          moment(count + 1, no_moment) {}

    std::uint32_t world() const { return static_cast<std::uint32_t>(inertia.size() - 1); }

    /// Notes the depth of a contact at the end of the step, and at its start.
    void note_depth(std::uint32_t a, std::uint32_t b, float last, float first) {
        for (const std::uint32_t slot : {a, b == world() ? a : b}) {
            depth[slot] = max(last, depth[slot]);
            sunk[slot] = max(last > kept_depth_share * first ? last : 0, sunk[slot]);
        }
    }

    /// A body that no impact has reached takes the moment of one that it presses on.
    void share_moment(std::uint32_t a, std::uint32_t b) {
        if (b == world()) return;
        if (moment[a] == no_moment) moment[a] = moment[b];
        if (moment[b] == no_moment) moment[b] = moment[a];
    }
};

/// A spring and a damper in implicit form (Catto, "Soft Constraints", 2011). An impulse λ changes by
/// −mass_scale · mass · (speed + rate · error) − (1 − mass_scale) · λ.
struct Softness {
    double rate = 0;  ///< 1/s
    double mass_scale = 1;

    Softness() = default;
    Softness(double angular_frequency, double damping_ratio, double substep) {
        const double damped = 2 * damping_ratio + substep * angular_frequency;
        const double stiffness = substep * angular_frequency * damped;
        rate = angular_frequency / damped;
        mass_scale = stiffness / (1 + stiffness);
    }
};

/// What the constraints need to know of a substep.
struct Substep {
    double duration = 0;  ///< s
    double elapsed = 0;   ///< s from the start of the step to the positions that the bodies have now
    Vec3 gravity;
    double step_duration = 0;  ///< s
    Softness between_bodies, against_collider;
};

}  // namespace sim::rigid
