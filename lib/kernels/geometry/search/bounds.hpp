// Axis-aligned boxes.
#pragma once

#include "kernels/math/rotation.hpp"

namespace sim {

/// 0, 1 or 2 for x, y or z; the first of equals.
inline int largest_axis(const Vec3& v) { return v.x >= v.y && v.x >= v.z ? 0 : v.y >= v.z ? 1 : 2; }

/// Empty by default.
struct Bounds {
    using Scalar = double;
    Vec3 low{infinity, infinity, infinity};
    Vec3 high{-infinity, -infinity, -infinity};

    static Bounds everything() { return {{-infinity, -infinity, -infinity}, {infinity, infinity, infinity}}; }

    bool is_empty() const { return low.x > high.x || low.y > high.y || low.z > high.z; }
    bool is_finite() const { return std::isfinite(squared_length(size())); }
    Vec3 center() const { return (low + high) * 0.5; }
    Vec3 size() const { return high - low; }

    void add(const Vec3& point) { *this = {min(low, point), max(high, point)}; }
    void add(const Bounds& other) { *this = {min(low, other.low), max(high, other.high)}; }
    Bounds shared_with(const Bounds& other) const { return {max(low, other.low), min(high, other.high)}; }
    Bounds grown(double margin) const {
        return {low - Vec3{margin, margin, margin}, high + Vec3{margin, margin, margin}};
    }

    bool overlaps(const Bounds& other) const {
        return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
               other.low.y <= high.y && low.z <= other.high.z && other.low.z <= high.z;
    }
    bool contains(const Vec3& point) const { return overlaps({point, point}); }
    double squared_distance_to(const Vec3& point) const {
        return squared_length(point - clamp(point, low, high));
    }

    /// The bounds of this box once it is placed.
    Bounds placed(const Pose& pose) const {
        if (is_empty()) return *this;
        if (!is_finite()) return everything();
        const Mat3 axes = to_matrix(pose.rotation);
        const Vec3 reach = Mat3{abs(axes.x), abs(axes.y), abs(axes.z)} * (size() * 0.5);
        const Vec3 middle = pose.to_world(center());
        return {middle - reach, middle + reach};
    }
};

}  // namespace sim
