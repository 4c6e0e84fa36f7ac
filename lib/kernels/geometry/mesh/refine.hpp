// Cuts up a mesh's triangles without moving its surface. Texture coordinates are dropped.
#pragma once

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim {

/// Cuts evenly the edges that are longer than `longest_edge` until none is. The old vertices keep their
/// indices.
Mesh refined(Mesh mesh, double longest_edge);

/// Welds vertices within `tolerance`, and cuts each triangle where a vertex lies on an open side of it. So
/// fragments that leave no gaps become a closed mesh, which stays closed as it bends.
Mesh without_t_junctions(const Mesh& fragments, double tolerance);

}  // namespace sim
