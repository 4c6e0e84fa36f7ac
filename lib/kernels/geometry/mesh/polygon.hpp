// Polygons, as their corners in order.
#pragma once

#include <span>
#include <vector>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim {

/// Positive if the corners run counter-clockwise.
double signed_area(std::span<const Vec2> polygon);

/// Applies the even-odd rule, for either winding. Of two polygons that share an edge, one contains a point on
/// it.
bool contains(std::span<const Vec2> polygon, const Vec2& point);

/// Two triangles fewer than there are corners, wound like the polygon, by clipping ears (Meisters 1975).
/// They cover a simple polygon exactly. Those of a polygon that crosses itself still have it as their border.
std::vector<Triangle> triangulate(std::span<const Vec2> polygon);

/// Triangulates a polygon in space, as seen along its mean normal.
std::vector<Triangle> triangulate(std::span<const Vec3> polygon);

}  // namespace sim
