// Normals for shading, which round off a mesh's facets but keep its sharp edges.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::recording {

using CornerNormals = std::array<Vec3f, 3>;

/// For each corner, the mean normal of the triangles around it whose own normals have at least the cosine
/// `crease` with its triangle's. Vertices at one position count as one, so texture seams do not show.
std::vector<CornerNormals> corner_normals(std::span<const Vec3f> vertices,
                                          std::span<const Triangle> triangles, float crease);

}  // namespace sim::recording
