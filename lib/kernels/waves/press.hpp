// Holds the water under the hulls, and moves both by the pressure that this takes (Godlewski et al. 2018).
//
// A cell's level is the head of its pressure. Under a hull it is more than the water's own top, by the
// thickness of solid under that level, and the finite volumes take this thickness as more bed. After their
// step, one implicit solve finds the rise of the levels, and the velocities of the solids, with which water
// and solids fit the cells again. So a floating body at rest is as well balanced as a lake, however light.
#pragma once

#include "kernels/waves/loads.hpp"

namespace sim::waves {

struct Press {
    const Basin& basin;
    const Patch& patch;
    std::span<const Hull> hulls;
    std::span<const double> ground;
    const Relief& relief;
    double density, seconds;
};

/// Moves water between the patch's cells, and gives the solids their impulses. Returns the thickness of solid
/// that is then under the level, by slot.
std::vector<double> press(const Press& setting, Water& water, coupling::Boundary& boundary);

}  // namespace sim::waves
