// People on a floor plan. Build a Model, take its initial_state, and step that.
#pragma once

#include "kernels/core/step.hpp"
#include "kernels/crowd/neighbors.hpp"
#include "kernels/crowd/population.hpp"

namespace sim::crowd {

struct Scratch {
    std::vector<Vec2> wishes, old_positions;
    Neighbors neighbors;
};

void step(const Model& model, State& state, Scratch& scratch, const Step& step);

}  // namespace sim::crowd
