// Which samples of a picture a triangle covers.
#pragma once

#include "kernels/math/vector.hpp"

namespace sim::render {

/// Whatever is closer to the eye than this share of the target's distance is cut away.
inline constexpr float least_remoteness = 0.02F;

/// The first of `count` samples whose centre is at or after `place`.
inline int first_sample(float place, int count) {
    const float bounded = clamp(place - 0.5F, 0.F, float(count));
    const int whole = int(bounded);
    return whole + int(float(whole) < bounded);
}

/// Two triangles that share an edge get the same crossings from it, so no sample falls between them.
struct ScanEdge {
    ScanEdge(const Vec3f& top, const Vec3f& bottom)
        : x(top.x), y(top.y), slope((bottom.x - x) / (bottom.y - y)) {}
    float at(float height) const { return x + (height - y) * slope; }
    float x, y, slope;
};

}  // namespace sim::render
