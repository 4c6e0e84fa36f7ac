// How fast the fastest point of a collider can be.
#pragma once

#include "kernels/geometry/collider.hpp"

namespace sim {

/// m/s, an upper bound. The collider's bounds must be finite.
inline double top_speed_of(const Collider& collider) {
    const Bounds bounds = collider.bounds();
    const double arm =
        length(max(abs(bounds.low - collider.pose.position), abs(bounds.high - collider.pose.position)));
    return length(collider.velocity) + length(collider.angular_velocity) * arm + collider.deformation_speed();
}

}  // namespace sim
