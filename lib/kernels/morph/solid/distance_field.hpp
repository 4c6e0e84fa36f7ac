// The signed distance to a solid, sampled on a lattice.
#pragma once

#include "kernels/core/function_ref.hpp"
#include "kernels/geometry/shapes/solid.hpp"
#include "kernels/morph/solid/lattice.hpp"

namespace sim::morph {

/// Each count of the lattice is one more than a multiple of this.
inline constexpr int coarsest_stride = 8;

/// Called from several threads.
using DistanceQuery = FunctionRef<SurfaceDistance(const Vec3&)>;

/// Sets the lattice's values to the distance, in units of its spacing. They are exact within a cell of the
/// surface; farther away, where the field is smooth, most are interpolated.
void sample_distances(DistanceQuery distance_to, Lattice& lattice);

}  // namespace sim::morph
