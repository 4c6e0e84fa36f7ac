// The masses of a mesh's nodes.
#pragma once

#include "kernels/geometry/shapes/mass.hpp"
#include "kernels/soft/elasticity.hpp"

namespace sim::soft {

/// m³ for each node, all positive. Together they have the solid's volume and centroid, and as nearly as they
/// can its inertia, so a body falls, spins and rolls as it should at any resolution.
std::vector<double> lumped_volumes(const ElementMesh& mesh, const MassProperties& solid,
                                   Elasticity& elasticity);

/// 1/m² × m³ for each node of the element: how stiffly it holds them, for a modulus of 1 Pa.
ByNode<double> grip_on_nodes(const ElementMesh& mesh, const Element& element);

}  // namespace sim::soft
