// The penalty method (Moore and Wilhelms 1988): a spring pushes out each vertex that is nearer than ε,
//
//     f = k (ε − φ) n
#include "kernels/rigid/textbook/force_law.hpp"
#include "kernels/rigid/textbook/solvers.hpp"

namespace sim::rigid {
namespace {

/// By default a body that lands on one vertex at this speed would sink in by its own size.
constexpr double sinking_speed = 100;  // m/s

void advance_by_penalty(VertexBody& body, const PenaltySettings& settings) {
    const BodyKind& kind = body.kind();
    const double stiffness = settings.stiffness.value_or(kind.mass * square(sinking_speed / kind.size));
    // With ε the sag under its weight, a body rests on the surface, not in it. Soft springs get no wide
    // cushion.
    const double margin = min(kind.mass * length(body.step().gravity) / stiffness, 1e-3 * kind.size);
    advance_by_forces(body, {.range = margin,
                             .force = [&](double separation) { return stiffness * (margin - separation); },
                             .stiffness = [&](double /*separation*/) { return stiffness; }});
}

}  // namespace

std::unique_ptr<Solver> solver_for(const PenaltySettings& settings, const Model& model,
                                   const BodyState& /*start*/, std::span<const Collider> colliders) {
    require_solid_colliders(colliders);
    return make_vertex_solver(model, [settings](VertexBody& body) { advance_by_penalty(body, settings); });
}

}  // namespace sim::rigid
