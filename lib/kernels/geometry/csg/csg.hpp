// Constructive solid geometry (CSG) on meshes: the surface of solids that are joined or cut by each other.
#pragma once

#include "kernels/core/function_ref.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"

namespace sim {

/// A membership tells whether a point is in the result, given the parts that contain it, in rising order.
using Membership = FunctionRef<bool(std::span<const std::uint32_t>)>;

/// Cuts each triangle along the other parts, and keeps the fragments that have the result on exactly one
/// side. That is exact and keeps edges sharp. The fragments leave no gaps, but a corner of one may lie on the
/// side of another. Parts from `drawn_count` on take part in the cutting, and add no surface of their own.
Mesh csg_surface(std::span<const MeshSurface> parts, std::size_t drawn_count, Membership is_inside);

/// The surface of all that the closed pieces of a mesh enclose, as such fragments. Where they overlap, what
/// is inside another is left out.
Mesh outer_surface(const RepairedMesh& mesh);

}  // namespace sim
