#include "kernels/coupling/elastic/verlet.hpp"

#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

/// What a substep's sweeps leave undone, the next one mends. What the last leaves stays, and would let a
/// solid creep.
constexpr double loose_share = 0.02, tight_share = 0.001;
constexpr int most_loose_sweeps = 12, most_tight_sweeps = 50;

/// The solids are calmed once in so many substeps. Contacts set single nodes ringing, and substeps of changing length would stir them ever more.
constexpr int substeps_to_calm = 8;

}  // namespace

void Verlet::kick(const Vec3& gravity, double seconds, double drift) {
    forces_.resize(unknowns_.node_count());
    for (const Unknowns::Part& part : unknowns_.parts) {
        const std::span<Vec3> position = part.of(unknowns_.position), velocity = part.of(unknowns_.velocity);
        const std::span<const Vec3> forces = part.of(forces_);
        const std::span<const double> inverse_mass = part.of(unknowns_.inverse_mass);
        part.solid->find_quick_forces(position, part.of(forces_));
        const double damping = part.solid->options().damping, kept = damping > 0 ? math::exp(-damping * seconds) : 1;
        parallel_for(part.count, collision::node_grain, [=, fall = gravity * seconds](std::size_t node) {
            const Vec3 now = velocity[node] = velocity[node] * kept + forces[node] * (inverse_mass[node] * seconds) + fall;
            position[node] += now * drift;
        });
    }
}

void Verlet::add_to_velocities(double substep) {
    for (const Link& link : links_.all()) {
        if (link.impulse == Vec3{}) continue;
        for (const auto& [node, weight] : links_.terms_of(link)) {
            if (node < unknowns_.node_count())
                unknowns_.velocity[node] += link.impulse * (weight * unknowns_.inverse_mass[node] / substep);
        }
    }
}

void Verlet::take_substep(int substep, const Interval& interval, std::span<Shift> shifts) {
    const double seconds = interval.substep, taken = substep + 1;
    const std::span<Vec3> position = unknowns_.position;
    if (substep % substeps_to_calm == 0) {
        for (const Unknowns::Part& part : unknowns_.parts)
            part.solid->calm(part.of(unknowns_.velocity), seconds * min(substeps_to_calm, interval.substeps - substep));
    }
    kick(interval.step.gravity, substep == 0 ? seconds / 2 : seconds, seconds);
    for (const auto& [node, tether] : unknowns_.led) {
 position[node] = tether->at(interval.share_after(taken));
 unknowns_.velocity[node] = tether->rate_at(interval.share_after(taken - 0.5)) / interval.step.duration;
}
    if (links_.is_empty()) return;

    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        unknowns_.set_body(body, (*unknowns_.bodies)[body].moved, position);
    const std::span<Vec3> of_sheets = position.subspan(unknowns_.first_sheet_node());
    for (std::size_t node = 0; node < of_sheets.size(); ++node)
        of_sheets[node] = shifts[unknowns_.sheet_shifts[node]].by.as<double>();
    // The first kick is half as long. A sheet may be blocked by what the links do not know, and its load
    // would build up.
    for (Link& link : links_.all())
        link.impulse *= link.has_sheet ? 0 : substep == 0 ? 0.5 : substep == 1 ? 2 : 1;
    links_.aim(taken, 0, position);
    const bool is_last = substep + 1 == interval.substeps;
    links_.relax(position, is_last ? tight_share : loose_share,
                 is_last ? most_tight_sweeps : most_loose_sweeps);

    add_to_velocities(seconds);
    links_.push_bodies(1, 1);
    for (std::size_t node = 0; node < of_sheets.size(); ++node)
        shifts[unknowns_.sheet_shifts[node]].by = of_sheets[node].as<float>();
    links_.let_slip();
}

// The velocities are solved as the strides of one substep.
void Verlet::finish(const Interval& interval) {
    const double seconds = interval.substep, taken = interval.substeps;
    kick(interval.step.gravity, seconds / 2, 0);
    for (const auto& [node, tether] : unknowns_.led)
        unknowns_.velocity[node] = tether->rate_at(interval.end) / interval.step.duration;
    if (links_.is_empty()) return;

    strides_.assign(unknowns_.position.size(), {});
    for (std::size_t node = 0; node < unknowns_.node_count(); ++node)
        strides_[node] = unknowns_.velocity[node] * seconds;
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        unknowns_.set_body(body, (*unknowns_.bodies)[body].stride_after(taken), strides_);
    for (Link& link : links_.all()) {
        const bool is_closed = link.impulse != Vec3{} && !link.has_sheet;
        link.goal = link.stride + link.bend * (2 * taken);
        link.clearance = is_closed ? 0 : infinity;
        link.anchor = {};
        link.impulse *= !is_closed ? 0 : interval.substeps == 1 ? 1 : 0.5;
    }
    links_.relax(strides_, loose_share, most_loose_sweeps);
    add_to_velocities(seconds);
    links_.push_bodies(0, 1);
    for (Link& link : links_.all()) link.impulse *= 2;
}

}  // namespace sim::coupling
