// Free-form deformation (Sederberg and Parry 1986, "Free-form deformation of solid geometric models"): a box
// is mapped by one Bézier volume, and what is outside it stays.
#pragma once

#include "kernels/deform/lattice.hpp"
#include "kernels/geometry/search/bounds.hpp"

namespace sim::deform {

struct Ffd {
    std::optional<Vec3> min, max;  ///< m; by default those of the mesh
    LatticeSize resolution{4, 4, 4};
    std::vector<LatticeMove> moves;  ///< those of one point add up
};

/// Fills in the corners that were left out.
std::unique_ptr<Deformer> bind(Ffd& settings, const Binding& binding);

/// A point this share of the box outside it counts as inside, however it was rounded.
inline constexpr double lattice_tolerance = 1e-9;

/// Adds to each vertex in the box the value there of a volume of offsets. An even lattice maps its box to
/// itself, so the points' own places are not needed.
void add_offsets(const Bounds& box, const BezierVolume& offsets, std::span<Vec3> vertices);

}  // namespace sim::deform
