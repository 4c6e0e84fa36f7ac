// A closed polygon described by the lengths and the directions of its edges.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/math/vector.hpp"

namespace sim::morph {

/// Corners in order, in either winding. A corner may be repeated.
using Polygon = std::vector<Vec2>;

/// Edge i leads from corner i to the next.
struct Outline {
    /// Some edge must have a length. The edges that have none share the turn at their corner evenly.
    explicit Outline(std::span<const Vec2> corners);

    std::vector<double> lengths;
    std::vector<double> turns;     ///< radians to the left, at each corner
    std::vector<double> headings;  ///< radians from the x axis; the turns summed, so without jumps of 2π
};

double perimeter(std::span<const Vec2> corners);

/// The centroid of the edges as a wire. Unlike that of the area, it is sound for a polygon that crosses
/// itself.
Vec2 wire_centroid(std::span<const Vec2> corners);

/// Throws InvalidSetting at `key` unless the polygon has an inside and neither crosses nor touches itself.
void require_simple(std::span<const Vec2> corners, const std::string& key);

}  // namespace sim::morph
