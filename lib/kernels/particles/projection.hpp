// The least change that keeps a displacement, or a velocity, out of some planes, and the friction that it
// brings.
#pragma once

#include <optional>
#include <span>

#include "kernels/math/vector.hpp"

namespace sim::particles {

/// Asks that dot(normal, motion) ≥ least.
struct Constraint {
    Vec3 normal;  ///< of unit length
    double least = 0;
    Vec3 surface_motion;
    double friction = 0;
    double push = 0;  ///< along the normal, as last solved
};

/// The nearest motion that meets the constraints, if any does. Sets their pushes.
std::optional<Vec3> project(std::span<Constraint> constraints, const Vec3& motion);

/// The same, after Coulomb's friction.
std::optional<Vec3> project_with_friction(std::span<Constraint> constraints, const Vec3& motion);

/// The change that friction of up to `most` makes to `sliding`.
inline Vec3 friction_against(const Vec3& sliding, double most) {
    const double squared = squared_length(sliding);
    return squared > square(most) ? sliding * (-most / sqrt(squared)) : -sliding;
}

}  // namespace sim::particles
