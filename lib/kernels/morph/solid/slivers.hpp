// Removing triangles that have no area, without changing the surface or how it is connected (after Botsch and
// Kobbelt 2001, "A robust procedure to eliminate degenerate faces from triangle meshes").
#pragma once

#include "kernels/geometry/mesh/topology.hpp"

namespace sim::morph {

/// Collapses the edges that are shorter than a ten-millionth of the mesh, and flips those that have a corner
/// so near. Every edge must have two triangles. Returns which old vertices each new one stands for; it is
/// where the first of them was.
Grouping remove_slivers(Mesh& mesh);

}  // namespace sim::morph
