// A finer mesh of the same surface.
#pragma once

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim {

/// Cuts each triangle in four at the middles of its edges. The old vertices keep their indices.
Mesh subdivided(Mesh mesh);

}  // namespace sim
