// One stage of the finite volumes over one tile of cells: limited slopes of the depth, the level and the
// velocity, hydrostatic reconstruction (Audusse et al. 2004), HLL fluxes, and implicit friction.
#pragma once

#include "kernels/waves/sides.hpp"

namespace sim::waves {

/// Cells along x. The last tile of a row takes what is left over too, so it may be nearly twice as wide.
inline constexpr int tile_width = 128;

/// The generalised minmod limiter: 1 is the most diffusive, and 2 the steepest that keeps depths positive.
inline constexpr double steepness = 1.5;

/// The change from a cell's centre to its next face, given those from the cell before and to the one after.
template <class T>
SIM_INLINE T limited_half_slope(const T& before, const T& after) {
    const T central = (before + after) * T(0.25), steepest(steepness / 2), zero(0);
    return max(min(min(before, after) * steepest, central), zero) +
           min(max(max(before, after) * steepest, central), zero);
}

/// The cells from `low` up to `high`. It starts at a whole lane.
struct Tile {
    Place low, high;
};

/// Both are zero if it is dry.
struct TileSpeeds {
    double x = 0, z = 0;  ///< m/s of the fastest wave
};

struct Stage {
    const Basin& basin;
    const Relief& relief;
    const Sides& sides;
    const Water& from;
    Water& to;
    double seconds;
    double manning;
    bool averages;  ///< whether `to` gets the mean of itself and the result, which ends Heun's step
};

void sweep_tile(const Stage& stage, const Tile& tile);
TileSpeeds survey_tile(const Basin& basin, const Water& water, const Tile& tile);

}  // namespace sim::waves
