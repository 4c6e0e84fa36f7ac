// The skin by which the grid thickens a thin solid stands for liquid. So it has the liquid's weight, and adds
// nothing to the solid's buoyancy: a steel plate sinks, however thin it is.
#pragma once

#include "kernels/liquid/flip/stage.hpp"

namespace sim::liquid {

/// Adds that weight for all but sheets, as far as the pressure under a skin bears it: a falling cup has none.
/// `pressure` is in the projection's units.
void add_skin_weights(const Stage& stage, const Field& pressure, std::span<coupling::Wrench> impulses);

}  // namespace sim::liquid
