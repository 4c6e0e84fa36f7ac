// The weights by which shading blends values.
#pragma once

#include "kernels/math/vector.hpp"

namespace sim::render {

inline float smooth_step(float from, float to, float value) {
    const float t = clamp((value - from) / (to - from), 0.F, 1.F);
    return t * t * (3 - 2 * t);
}

/// The barycentric coordinates of the point in the triangle that is about nearest to `point`.
inline Vec3f barycentric(const Vec3f& point, const Vec3f& a, const Vec3f& b, const Vec3f& c,
                         const Vec3f& normal) {
    const auto weight = [&](const Vec3f& from, const Vec3f& to) {
        return max(dot(cross(to - from, point - from), normal), 1e-20F);
    };
    const Vec3f weights{weight(b, c), weight(c, a), weight(a, b)};
    return weights / (weights.x + weights.y + weights.z);
}

}  // namespace sim::render
