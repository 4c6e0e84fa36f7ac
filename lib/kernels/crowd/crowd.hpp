// People on a floor plan. Build a Model, take its initial_state, and step that.
#pragma once

#include "kernels/core/step.hpp"
#include "kernels/crowd/population.hpp"
#include "kernels/crowd/stride.hpp"

namespace sim::crowd {

void step(const Model& model, State& state, Scratch& scratch, const Step& step);

/// s. A longer step is cut into parts. It is 0 for a solver that keeps a clock of its own.
double longest_whole_step(const Model& model);

}  // namespace sim::crowd
