// The skin by which the grid thickens a thin solid stands for liquid. So it has the liquid's weight, and adds
// nothing to the solid's buoyancy: a steel plate sinks, however thin it is.
#pragma once

#include "kernels/liquid/flip/stage.hpp"

namespace sim::liquid {

/// Lays that weight on the carriers.
void weigh_skins(const Stage& stage);

}  // namespace sim::liquid
