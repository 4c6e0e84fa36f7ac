// Keeps particles out of the solids, along their whole path, so that none crosses a thin one.
#pragma once

#include "kernels/liquid/flip/stage.hpp"
#include "kernels/liquid/flip/transfers.hpp"

namespace sim::liquid {

/// Cells that a particle keeps from walls and solids. One on a wall would never leave it.
inline constexpr float wall_margin = 0.05F;

/// Corrects the bin's particles in `moved`, which `advect` has written.
void keep_out_of_solids(const Stage& stage, const Advection& advection, const Particles& particles,
                        const TileSort::Bin& bin, Particles& moved);

}  // namespace sim::liquid
