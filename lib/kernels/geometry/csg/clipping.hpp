// The surface of solids that are joined or cut by each other.
#pragma once

#include "kernels/core/function_ref.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"

namespace sim {

/// Whether a point is in the result, given the parts that contain it, in rising order.
using Membership = FunctionRef<bool(std::span<const std::uint32_t>)>;

/// Cuts each triangle along the other parts, and keeps the fragments that have the result on exactly one
/// side. That is exact and keeps edges sharp. The fragments leave no gaps, but a corner of one may lie on the
/// side of another. Parts from `drawn_count` on take part in the cutting, and add no surface of their own.
Mesh carve(std::span<const MeshSurface> parts, std::size_t drawn_count, Membership is_inside);

/// The surface of a union, an intersection or a difference; `detail` is as for tessellate. One without end is
/// cut off at a cube about its finite parts. With OpenMesh::capped, sheets are left out.
Mesh carve_shape(const Shape& shape, int detail, OpenMesh open, std::vector<std::string>& notices);

}  // namespace sim
