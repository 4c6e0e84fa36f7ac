// What every reader of meshes holds a file to.
#pragma once

#include "kernels/core/limits.hpp"
#include "kernels/math/vector.hpp"

namespace sim::formats {

/// The time to triangulate a face grows with the square of its corners.
inline constexpr std::size_t most_corners = 20'000;

/// Is false for NaN too.
inline bool is_coordinate(double value) { return abs(value) <= limits::largest_coordinate; }
inline bool is_coordinate(const Vec3& point) {
    return is_coordinate(point.x) && is_coordinate(point.y) && is_coordinate(point.z);
}

}  // namespace sim::formats
