// How a manifold's load is spread, which decides its friction against twisting.
#pragma once

#include "kernels/collision/solid/manifold.hpp"
#include "kernels/collision/solid/seams.hpp"

namespace sim::collision {

/// The mean distance of the area in contact from its middle, over that of the manifold's points. It is 1 for
/// a table's feet or a ring, 2/3 for a disc, 0.54 for a square and 1/2 for a line.
double spread_of(const Manifold& manifold, const PlacedShape& a, const PlacedShape& b, double size);

}  // namespace sim::collision
