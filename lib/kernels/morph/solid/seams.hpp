// Closing the seams of a combined shape's surface, whose cuts leave corners on the sides of other triangles.
#pragma once

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::morph {

/// Welds the vertices that only rounding has parted, and splits each triangle at those that lie on its sides.
Mesh join_seams(const Mesh& mesh);

}  // namespace sim::morph
