// The surface on which a lattice's values pass through zero, by marching cubes (Lorensen and Cline 1987).
#pragma once

#include "kernels/geometry/mesh/mesh.hpp"
#include "kernels/morph/solid/lattice.hpp"

namespace sim::morph {

/// Negative values are inside. If none is on the lattice's border, the surface is closed and faces out, and
/// every edge has exactly two triangles.
Mesh contour(const Lattice& lattice);

}  // namespace sim::morph
