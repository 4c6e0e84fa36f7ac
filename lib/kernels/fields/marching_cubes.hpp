// The surface on which a lattice's values pass through zero, by marching cubes (Lorensen and Cline 1987).
#pragma once

#include "kernels/fields/dense_grid.hpp"
#include "kernels/geometry/mesh/mesh.hpp"

namespace sim {

/// Negative values are inside. If none is on the lattice's border, the surface is closed and faces out, and
/// every edge has exactly two triangles.
Mesh marching_cubes(const DenseGrid<float>& lattice);

}  // namespace sim
