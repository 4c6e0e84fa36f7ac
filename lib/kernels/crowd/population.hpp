// Who is on the floor: people appear, cross lines, arrive and leave.
#pragma once

#include "kernels/crowd/model.hpp"
#include "kernels/crowd/state.hpp"

namespace sim::crowd {

/// With everybody who is there at time 0.
State initial_state(const Model& model);

/// Lets those appear whose time has come and whose place is free.
void admit_due(const Model& model, State& state, double time);

/// Notes what each has crossed and reached on the way from `before`, and removes those who have left.
void record_moves(const Model& model, State& state, std::span<const Vec2> before, double time);

}  // namespace sim::crowd
