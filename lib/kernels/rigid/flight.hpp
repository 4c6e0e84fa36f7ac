// The motion of a body that touches nothing.
#pragma once

#include "kernels/rigid/bodies.hpp"

namespace sim::rigid {

/// Advances one body by `seconds`. Its path under gravity and damping is the closed form. It turns by the
/// implicit midpoint rule, which keeps both its angular momentum and its energy.
void fly(const BodyKind& kind, BodyState& state, std::size_t body, const Vec3& gravity, double seconds);

}  // namespace sim::rigid
