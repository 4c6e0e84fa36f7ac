// The solver `contact`. Each step it sorts the bodies into neighbourhoods, which cannot affect each other,
// and gives each to the method that suits it: the direct solver for few bodies or few contacts, and the
// sweeps for heaps. A neighbourhood that errs, or whose bodies stray into another, takes the step again by
// itself.
#pragma once

#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

std::unique_ptr<Solver> solver_for(const ContactSettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);

}  // namespace sim::rigid
