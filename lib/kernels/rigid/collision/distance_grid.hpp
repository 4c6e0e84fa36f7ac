// A cache that spares most of the distance queries between two meshes their search through the triangles.
#pragma once

#include "kernels/geometry/solid.hpp"

namespace sim::rigid {

/// The same solid, but for a closed mesh of many triangles it answers from a grid where the point is clearly
/// outside, to within a fraction of a cell. Near the surface and inside, it stays exact.
std::shared_ptr<const Solid> with_distance_grid(std::shared_ptr<const Solid> solid);

}  // namespace sim::rigid
