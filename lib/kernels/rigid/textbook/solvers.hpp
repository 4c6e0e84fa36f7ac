// The textbook solvers, as make_solver chooses between them. Each throws InvalidSetting for a model that
// needs more than bodies against colliders. Bodies pass through each other.
#pragma once

#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

std::unique_ptr<Solver> solver_for(const ImpulseSettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);
std::unique_ptr<Solver> solver_for(const PenaltySettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);
std::unique_ptr<Solver> solver_for(const BarrierSettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);
std::unique_ptr<Solver> solver_for(const ShapeMatchingSettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);

}  // namespace sim::rigid
