// The motion of a body that touches nothing.
#pragma once

#include "kernels/rigid/bodies.hpp"

namespace sim::rigid {

/// e^(−damping · t) and its first two integrals over t.
struct Decay {
    double factor, once, twice;

    Decay(double damping, double t);
};

/// Lets a body spin freely for `seconds`, by the implicit midpoint rule, which keeps both its angular
/// momentum and its energy. `spin` is in its principal axes, and so is the turn returned.
Quat spin_freely(const Vec3& moments, Vec3& spin, double seconds);

/// Whether that would cut `seconds` into parts, and not be exact, as it is for a spin about a principal axis.
bool tumbles_in_parts(const BodyKind& kind, const BodyState& state, std::size_t body, double seconds);

/// Advances one body by `seconds`. Its path under gravity and damping is the closed form.
void fly(const BodyKind& kind, BodyState& state, std::size_t body, const Vec3& gravity, double seconds);
/// Advances one body under a constant load. Half of the torque's impulse comes before the turn, and half
/// after it.
void fly(const BodyKind& kind, BodyState& state, std::size_t body, const Vec3& gravity, const Wrench& load,
         double seconds);

}  // namespace sim::rigid
