// The logarithmic barrier: the energy −ρ log φ grows without bound as a gap closes, so no vertex ever gets
// in. Its force ρ/φ is lowered to end at a range d, as that of Li et al. 2020 does:
//
//     f = ρ (1/φ − 1/d) n   for φ < d
#include "kernels/core/errors.hpp"
#include "kernels/rigid/textbook/force_law.hpp"
#include "kernels/rigid/textbook/solvers.hpp"

namespace sim::rigid {
namespace {

/// d, as a share of the body's size. A body rests about this far from the surface.
constexpr double barrier_range = 0.01;
/// Stopping the energy E takes a separation of about d·exp(−E/ρ), which a fast body would need more digits
/// for than there are. At this share of d an impulse takes over.
constexpr double least_share_of_range = 0.01;
/// By default ρ is the work of this acceleration over the body's size. One vertex then stops a fall on Earth
/// from seven times that size unaided.
constexpr double barrier_acceleration = 20;  // m/s²

void advance_by_barrier(VertexBody& body, const BarrierSettings& settings) {
    const double strength =
        settings.stiffness.value_or(body.kind().mass * barrier_acceleration * body.kind().size);
    const double range = barrier_range * body.kind().size;
    const auto force = [&](double separation) {
        if (separation <= 0)
            throw Divergence("a body was forced through the barrier; use rigid_solver \"contact\"");
        return strength * (1 / separation - 1 / range);
    };
    advance_by_forces(body, {.range = range,
                             .least_separation = least_share_of_range * range,
                             .force = force,
                             .stiffness = [&](double separation) { return strength / square(separation); }});
}

/// Well within its range the barrier would throw the body off.
void require_clear_start(const Model& model, BodyState start, std::span<const Collider> colliders) {
    const std::vector<VertexCloud> clouds = make_vertex_clouds(model);
    const Step step;
    for (std::size_t index = 0; index < model.bodies.count(); ++index) {
        VertexBody body(model.bodies[index], clouds[model.bodies.kind_of[index]], start, index, colliders,
                        step);
        body.sense(barrier_range * body.kind().size / 2);
        if (body.contacts().empty()) continue;
        throw InvalidSetting(
            "",
            "the barrier needs a start that is clear of every collider by 1% of the body's width, but body " +
                std::to_string(index) + " starts nearer or inside; move it away");
    }
}

}  // namespace

std::unique_ptr<Solver> solver_for(const BarrierSettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders) {
    require_clear_start(model, start, colliders);
    return make_vertex_solver(model, [settings](VertexBody& body) { advance_by_barrier(body, settings); });
}

}  // namespace sim::rigid
