#include "kernels/rigid/solver.hpp"

#include "kernels/rigid/contact_solver.hpp"
#include "kernels/rigid/textbook/solvers.hpp"

namespace sim::rigid {

std::unique_ptr<Solver> make_solver(const SolverSettings& settings, const Model& model,
                                    const BodyState& start, std::span<const Collider> colliders) {
    return std::visit([&](const auto& chosen) { return solver_for(chosen, model, start, colliders); },
                      settings);
}

}  // namespace sim::rigid
