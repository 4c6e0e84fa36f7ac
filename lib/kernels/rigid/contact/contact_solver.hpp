// The default solver, for any number of bodies, contacts and joints. docs/rigid.md describes the method.
#pragma once

#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

std::unique_ptr<Solver> solver_for(const ContactSettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);

}  // namespace sim::rigid
