#include "kernels/coupling/elastic/verlet.hpp"

#include <algorithm>

#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

/// What a substep's sweeps leave undone, the next one mends. What the last leaves stays, and would let a
/// solid creep.
constexpr double loose_share = 0.02, tight_share = 0.001;
constexpr int most_loose_sweeps = 12, most_tight_sweeps = 50;

/// The solids are calmed once in so many substeps. Contacts set single nodes ringing, and substeps of
/// changing length would stir them ever more.
constexpr int substeps_to_calm = 8;
/// A link's load follows its impulses by this share in each substep.
constexpr double load_memory = 1.0 / 32;

}  // namespace

// This makes a velocity decay by just e^(−damping × substep), and any steady force give just the velocity
// that it should.
double Verlet::mobility_of(const Unknowns::Part& part, double substep) {
    const double decay = part.solid->options().damping * substep;
    return decay > 1e-6 ? (1 - math::exp(-decay)) / decay : 1 - decay / 2;
}

Verlet::Kick Verlet::kick_of(const Unknowns::Part& part, const Interval& interval, double share,
                             bool drifts) const {
    const double mobility = mobility_of(part, interval.substep), seconds = share * interval.substep;
    return {part.of(unknowns_.position),
            part.of(unknowns_.velocity),
            part.of(unknowns_.inverse_mass),
            interval.step.gravity * (mobility * seconds),
            1 - part.solid->options().damping * mobility * seconds,
            seconds,
            drifts ? interval.substep : 0};
}

void Verlet::Kick::operator()(std::size_t first, std::span<const Vec3> forces) const {
    const Kick kick = *this;  // which the stores cannot then be taken to change
    for (std::size_t index = 0, node = first; index < forces.size(); ++index, ++node) {
        if (kick.inverse_mass[node] == 0) continue;
        const double gain = kick.inverse_mass[node] * kick.seconds;
        // Axis by axis, since GCC would copy a whole vector through the stack, and stall on it.
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            double& along = kick.velocity[node][axis];
            along = along * kick.kept + forces[index][axis] * gain + kick.fall[axis];
            kick.position[node][axis] += along * kick.drift;
        }
    }
}

void Verlet::kick(const Interval& interval, double share, bool drifts) {
    for (const Unknowns::Part& part : unknowns_.parts)
        part.solid->find_quick_forces(part.of(unknowns_.position), kick_of(part, interval, share, drifts));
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

// Velocities are half a substep behind, and to damp them there would feed the quickest vibrations. So they
// are first brought up to the positions, with half of the links' last impulses for the time being.
void Verlet::kick_and_calm(int substep, const Interval& interval) {
    const double seconds = interval.substep;
    forces_.resize(unknowns_.node_count());
    if (substep > 0) add_to_velocities(2 * seconds);
    for (const Unknowns::Part& part : unknowns_.parts) {
        const std::span<Vec3> forces = part.of(forces_);
        const Kick before = kick_of(part, interval, substep > 0 ? 0.5 : 0, false);
        part.solid->find_quick_forces(part.of(unknowns_.position),
                                      [&](std::size_t first, std::span<const Vec3> block) {
                                          std::ranges::copy(block, forces.subspan(first).begin());
                                          before(first, block);
                                      });
        part.solid->calm(part.of(unknowns_.velocity),
                         seconds * min(substeps_to_calm, interval.substeps - substep));
    }
    if (substep > 0) add_to_velocities(-2 * seconds);
    for (const Unknowns::Part& part : unknowns_.parts) {
        const Kick after = kick_of(part, interval, 0.5, true);
        parallel_blocks(part.count, collision::node_grain / 4, [&](std::size_t begin, std::size_t end) {
            after(begin, part.of(forces_).subspan(begin, end - begin));
        });
    }
}

// Sweeps that started from the last impulses would add up their errors, and a mode of the links that they
// half miss would swing ever wider. So they start from a slow mean. A sheet may be blocked by what the links
// do not know, and its load would build up without end.
void Verlet::guess_impulses(int substep) {
    const std::span<Link> links = links_.all();
    loads_.resize(links.size());
    for (std::size_t index = 0; index < links.size(); ++index) {
        Link& link = links[index];
        Vec3& load = loads_[index];
        if (link.has_sheet || link.impulse == Vec3{}) {
            load = {};
        } else if (substep != 1) {
            load = substep == 0 ? link.impulse : mix(load, link.impulse, load_memory);
        }
        // The first kick is half as long.
        link.impulse = substep == 0 ? load / 2 : load;
    }
}

void Verlet::take_substep(int substep, const Interval& interval, std::span<Shift> shifts) {
    const double seconds = interval.substep, taken = substep + 1;
    const std::span<Vec3> position = unknowns_.position;
    substep % substeps_to_calm == 0 ? kick_and_calm(substep, interval) : kick(interval, 1, true);
    for (const auto& [node, tether] : unknowns_.led) {
        position[node] = tether->at(interval.share_after(taken));
        unknowns_.velocity[node] =
            tether->rate_at(interval.share_after(taken - 0.5)) / interval.step.duration;
    }
    if (links_.is_empty()) return;

    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        unknowns_.set_body(body, (*unknowns_.bodies)[body].moved, position);
    const std::span<Vec3> of_sheets = position.subspan(unknowns_.first_sheet_node());
    for (std::size_t node = 0; node < of_sheets.size(); ++node)
        of_sheets[node] = shifts[unknowns_.sheet_shifts[node]].by.as<double>();
    guess_impulses(substep);
    const double weight = square(seconds) * (substep == 0 ? 0.5 : 1);
    links_.recall_loads(seconds, weight);
    links_.aim(taken, position);
    const bool is_last = substep + 1 == interval.substeps;
    links_.relax(position, is_last ? tight_share : loose_share,
                 is_last ? most_tight_sweeps : most_loose_sweeps);

    add_to_velocities(seconds);
    links_.push_bodies(1, 1);
    for (std::size_t node = 0; node < of_sheets.size(); ++node)
        shifts[unknowns_.sheet_shifts[node]].by = of_sheets[node].as<float>();
    links_.end_substep(seconds, weight);
}

// The velocities are solved as the strides of one substep.
void Verlet::finish(const Interval& interval) {
    const double seconds = interval.substep, taken = interval.substeps;
    kick(interval, 0.5, false);
    for (const auto& [node, tether] : unknowns_.led)
        unknowns_.velocity[node] = tether->rate_at(interval.end) / interval.step.duration;
    if (links_.is_empty()) return;

    links_.recall_loads(seconds, square(seconds) / 2);
    strides_.assign(unknowns_.position.size(), {});
    for (std::size_t node = 0; node < unknowns_.node_count(); ++node)
        strides_[node] = unknowns_.velocity[node] * seconds;
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        unknowns_.set_body(body, (*unknowns_.bodies)[body].stride_after(taken), strides_);
    for (std::size_t index = 0; index < loads_.size(); ++index) {
        Link& link = links_.all()[index];
        const bool is_closed =
            link.is_tie || (!link.has_sheet && link.history.age > 0 && link.history.open_for == 0);
        link.goal = link.stride + link.bend * (2 * taken);
        link.clearance = is_closed ? 0 : infinity;
        link.anchor = {};
        if (is_closed) loads_[index] = mix(loads_[index], link.impulse, load_memory);
        link.impulse = is_closed ? loads_[index] / 2 : Vec3{};
    }
    links_.relax(strides_, loose_share, most_loose_sweeps);
    add_to_velocities(seconds);
    links_.push_bodies(0, 1);
    for (std::size_t index = 0; index < loads_.size(); ++index) {
        Link& link = links_.all()[index];
        link.impulse = link.clearance == 0 ? loads_[index] : Vec3{};
    }
}

}  // namespace sim::coupling
