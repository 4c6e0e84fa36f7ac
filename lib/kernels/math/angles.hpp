// Angles in the plane, in radians and to the left.
#pragma once

#include "kernels/math/functions.hpp"
#include "kernels/math/vector.hpp"

namespace sim {

/// The angle from the direction of `a` to that of `b`, between −π and π.
inline double angle_between(const Vec2& a, const Vec2& b) { return math::atan2(cross(a, b), dot(a, b)); }

inline Vec2 turned_left(const Vec2& vector, double angle) {
    return vector * math::cos(angle) + perpendicular(vector) * math::sin(angle);
}

}  // namespace sim
