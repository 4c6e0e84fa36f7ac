// The surface of a shape as triangles.
#pragma once

#include <optional>

#include "kernels/geometry/mesh/repair.hpp"
#include "kernels/geometry/shapes/shape.hpp"

namespace sim {

inline constexpr double shown_plane_size = 10;  ///< m

/// Applies the shape's pose and scale. A mesh keeps the order of its vertices and its texture
/// coordinates. A plane, which has no end, gives a square of it about the point nearest the origin.
Mesh tessellate(const Shape& shape);

/// Makes curved surfaces as fine as asked: their distance from the truth falls with `detail` squared.
Mesh tessellate(const Shape& shape, int detail);

/// A sphere, a capsule or a cylinder in triangles of about `edge` metres, but no coarser around than
/// `least_detail`. None for any other shape.
std::optional<Mesh> tessellate_evenly(const Shape& shape, double edge, int least_detail);

/// A sphere of nearly equal triangles: an icosahedron with each edge cut into `frequency` parts.
Mesh geodesic_sphere(double radius, int frequency);

/// Returns the surface of a union, an intersection or a difference. `detail` is as for tessellate. An
/// unbounded one is cut off at a cube about its finite parts. With OpenMesh::capped, sheets are left out.
Mesh csg_mesh(const Shape& shape, int detail, OpenMesh open, std::vector<std::string>& notices);

}  // namespace sim
