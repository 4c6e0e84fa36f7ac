#include "kernels/rigid/heap/group_solver.hpp"

#include <algorithm>

#include "kernels/parallel/parallel.hpp"
#include "kernels/rigid/heap/integrator.hpp"

namespace sim::rigid {
namespace {

/// Overlaps are undone by a creep, never by a jump.
constexpr double contact_damping_ratio = 10;
/// Contacts with a collider bear twice the frequency of contacts between bodies.
constexpr double firm_frequency_ratio = 2;

/// An impact is passed on from body to body this many times in a substep; what is left of it is inelastic.
constexpr int most_impact_rounds = 32;

/// Holding passes an impact down a column of n bodies in about n² sweeps. Its effort is counted in bundles
/// swept: so much in each substep, and so much more in a step for impacts that come in no more than a few
/// bundles.
constexpr std::size_t most_holding_sweeps = 200, holding_effort = 2000, lone_impact_effort = 300'000;
constexpr std::size_t joint_effort = 16;  // in bundles
constexpr std::ptrdiff_t lone_impact_bundles = 2;

}  // namespace

Slots GroupSolver::slots_of(std::size_t first, std::size_t end) const {
    return {plan_.bodies.start(group_.first_slab + first), plan_.bodies.start(group_.first_slab + end)};
}

std::ptrdiff_t GroupSolver::count_bundles(bool Bundle::*flag) {
    std::ptrdiff_t count = 0;
    for (BundleList& slab : std::span(slabs_).first(slab_count_))
        count += std::ranges::count_if(slab.bundles(), flag);
    return count;
}

void GroupSolver::prepare_contacts(const GroupState& state, const BundleContext& context) {
    slabs_.resize(max(slabs_.size(), slab_count_));
    parallel_for(slab_count_, 1, [&](std::size_t slab) {
        const Slots slots = slab + 1 < slab_count_ ? slots_of(slab, slab + 2) : slots_of(0, slab_count_);
        slabs_[slab].fill(plan_.contacts[group_.first_slab + slab], state.contacts.keys, plan_.slots, slots);
        run_pass(Pass::prepare, slabs_[slab].bundles(), context);
    });
}

/// A slab's contacts reach only into the next slab, so the even slabs share no body, and nor do the odd ones.
/// The last holds the contacts that reach farther. That order does not depend on the number of threads.
void GroupSolver::run_contacts(Pass pass, const BundleContext& context) {
    for (std::size_t odd = 0; odd < 2 && group_.is_large; ++odd) {
        parallel_for(slab_count_ / 2, 1,
                     [&](std::size_t index) { run_pass(pass, slabs_[2 * index + odd].bundles(), context); });
    }
    run_pass(pass, slabs_[slab_count_ - 1].bundles(), context);
}

/// Returns the sweeps taken.
int GroupSolver::hold_bodies(const BundleContext& context, int most_sweeps) {
    const auto [first, end] = slots_of(0, slab_count_);
    before_holding_.assign(bodies_.velocity.begin() + first, bodies_.velocity.begin() + end);
    run_contacts(Pass::brace, context);
    int sweeps = 0;
    for (; sweeps < 2 || (sweeps < most_sweeps && count_bundles(&Bundle::is_unsettled) > 0); ++sweeps) {
        run_contacts(Pass::hold, context);
        joints_.hold(bodies_, context.substep, piece_.time_at(context.substep.elapsed / piece_.duration));
    }
    run_contacts(Pass::release, context);

    // As in an impact, the change is no warm start, and the bodies keep their old velocities until its
    // moment.
    for (std::uint32_t slot = first; slot < end; ++slot) {
        for (Vec3f PackedMotion::*part : {&PackedMotion::linear, &PackedMotion::angular}) {
            const Vec3f change = bodies_.velocity[slot].*part - before_holding_[slot - first].*part;
            bodies_.unconstrained[slot].*part += change;
            bodies_.shift[slot].*part -= change * max(bodies_.moment[slot], 0.0F);
        }
    }
    return sweeps;
}

/// A spring would lose or make energy in a bounce that lasts only a substep or two, so bounces are impulses,
/// taken before the substep in which they fall. Each round passes them on to the next bodies.
void GroupSolver::take_impacts(const BundleContext& context) {
    std::size_t effort = joint_effort * joint_indices_.size();
    for (BundleList& slab : std::span(slabs_).first(slab_count_)) effort += slab.bundles().size();
    const bool is_held = !joints_.empty() || count_bundles(&Bundle::holds) > 0;
    int sweeps_left = static_cast<int>(min(holding_effort / effort, most_holding_sweeps));
    const auto [first, end] = slots_of(0, slab_count_);
    for (int round = 0; round < most_impact_rounds; ++round) {
        const auto spare_sweeps = static_cast<int>(spare_effort_ / effort);
        const bool may_hold = is_held && max(sweeps_left, spare_sweeps) >= 2;
        if (may_hold) std::fill(bodies_.moment.begin() + first, bodies_.moment.begin() + end, no_moment);
        run_contacts(Pass::bounce, context);
        const std::ptrdiff_t struck = count_bundles(&Bundle::has_impact);
        if (struck == 0) return;
        if (may_hold && struck <= lone_impact_bundles && spare_sweeps >= 2) {
            spare_effort_ -= effort * hold_bodies(context, spare_sweeps);
        } else if (may_hold && sweeps_left >= 2) {
            sweeps_left -= hold_bodies(context, sweeps_left);
        }
    }
}

/// A sweep passes a load through about one contact, and the error that it leaves moves a body by h² times the
/// unbalanced force. So n substeps of one sweep leave far less than one step of n sweeps. Each substep is
///
///   1. impacts, and then the free acceleration with the last substep's impulses as a warm start;
///   2. a biased sweep, in which an overlap is a spring that pushes the bodies apart;
///   3. the move;
///   4. a sweep without bias, with friction, which takes the push out of the velocities again.
void GroupSolver::take_substeps(const GroupState& state, const Substep& substep, int count) {
    const Integrator integrator(model_.bodies, plan_.bodies.order(), slots_of(0, slab_count_), state.loads,
                                bodies_, substep, count * substep.duration);
    const auto for_bodies = [&](const auto& work) {
        // The last slab of a large group has none.
        parallel_for(group_.is_large ? slab_count_ - 1 : 1, 1,
                     [&](std::size_t slab) { work(slots_of(slab, slab + 1)); });
    };
    BundleContext context{bodies_, state.contacts.manifolds, state.impulses, substep};
    for_bodies([&](const Slots& slots) { integrator.load(slots, state.bodies); });
    joints_.load(joint_indices_, model_, shapes_, state.bodies, plan_.slots, state.joints, bodies_, substep);
    prepare_contacts(state, context);
    const bool bounces = count_bundles(&Bundle::bounces) > 0;
    for (int index = 0; index < count; ++index) {
        if (bounces) take_impacts(context);
        for_bodies([&](const Slots& slots) { integrator.accelerate(slots); });
        if (index == 0) run_contacts(Pass::warm_start, context);
        const JointKick kick{substep.duration, 1, piece_.time_at((index + 0.5) / count),
                             piece_.time_at((index + 1.0) / count)};
        joints_.kick_before_move(bodies_, substep, kick);
        run_contacts(Pass::solve_biased, context);
        for_bodies([&](const Slots& slots) { integrator.move(slots); });
        context.substep.elapsed = (index + 1) * substep.duration;
        joints_.kick_after_move(bodies_, substep, kick);
        run_contacts(Pass::relax, context);
    }
    run_contacts(Pass::finish, context);
    for_bodies([&](const Slots& slots) { integrator.store(slots, state.bodies, state.accounts); });
    joints_.store(state.joints);
}

/// The springs are tuned to the substeps of the whole step, however it is cut, since a change of their
/// stiffness would jolt a stack.
void GroupSolver::solve(std::size_t group, const GroupState& state, const Step& piece, double pieces) {
    group_ = plan_.groups[group];
    slab_count_ = group_.last_slab + 1 - group_.first_slab;
    joint_indices_ = plan_.joints[group];
    piece_ = piece;
    spare_effort_ = static_cast<std::size_t>(lone_impact_effort / pieces);

    const int whole_count = static_cast<int>(group_.substeps);
    // With fewer in a piece, a gyroscope would sink.
    const int count = max(static_cast<int>(std::ceil(whole_count / pieces - 1e-9)),
                          min(whole_count, joint_indices_.empty() ? 2 : 4));
    Substep substep{.duration = piece.duration / count,
                    .gravity = piece.gravity,
                    .step_duration = piece.duration * pieces};
    const double frequency = phase_per_substep * whole_count / substep.step_duration;
    substep.between_bodies = {frequency, contact_damping_ratio, substep.duration};
    substep.against_collider = {firm_frequency_ratio * frequency, contact_damping_ratio, substep.duration};
    take_substeps(state, substep, count);
}

}  // namespace sim::rigid
