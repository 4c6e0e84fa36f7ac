#include "kernels/rigid/contact/group_solver.hpp"

#include <algorithm>

#include "kernels/parallel/coloring.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/rigid/contact/integrator.hpp"

namespace sim::rigid {
namespace {

/// Overlaps are undone by a creep, never by a jump.
constexpr double contact_damping_ratio = 10;
constexpr double joint_damping_ratio = 2;
/// Contacts with a collider, and joints, bear twice the frequency of contacts between bodies.
constexpr double firm_frequency_ratio = 2;

/// An impact is passed on from body to body this many times in a substep; what is left of it is inelastic.
constexpr int most_impact_rounds = 32;

/// Holding takes at most this many sweeps in a substep, and a large group fewer, by its bundles and joints.
constexpr std::size_t most_holding_sweeps = 200, holding_effort = 2000;

constexpr std::size_t joints_per_block = 32;

}  // namespace

Slots GroupSolver::slots_of(std::size_t first, std::size_t end) const {
    return {plan_.bodies.start(group_.first_slab + first), plan_.bodies.start(group_.first_slab + end)};
}

bool GroupSolver::any_bundle(bool Bundle::*flag) {
    return std::ranges::any_of(std::span(slabs_).first(slab_count_),
                               [&](BundleList& slab) { return std::ranges::any_of(slab.bundles(), flag); });
}

void GroupSolver::set_up_contacts(const GroupState& state, const BundleContext& context) {
    slabs_.resize(max(slabs_.size(), slab_count_));
    parallel_for(slab_count_, 1, [&](std::size_t slab) {
        const Slots slots = slab + 1 < slab_count_ ? slots_of(slab, slab + 2) : slots_of(0, slab_count_);
        slabs_[slab].fill(plan_.contacts[group_.first_slab + slab], state.contacts.keys, plan_.slots, slots);
        run_pass(Pass::set_up, slabs_[slab].bundles(), context);
    });
}

void GroupSolver::order_joints(std::span<const std::uint32_t> joints, const GroupState& state, double time) {
    const Slots slots = slots_of(0, slab_count_);
    std::vector<std::uint32_t> nodes;
    for (const std::uint32_t joint : joints) {
        for (const std::uint32_t body : model_.joints[joint].bodies)
            nodes.push_back(body == the_world ? no_node : plan_.slots[body] - slots.first);
    }
    const Coloring coloring = color_constraints(nodes, 2, slots.end - slots.first);
    joint_starts_ = coloring.starts;
    joints_.clear();
    for (const std::uint32_t index : coloring.order) {
        const std::uint32_t joint = joints[index];
        joints_.emplace_back(model_.joints[joint], state.joints[joint], model_.bodies, state.bodies,
                             plan_.slots, time);
    }
}

void GroupSolver::run_joints(Pass pass, const Substep& substep) {
    const std::size_t grain = group_.is_large ? joints_per_block : joints_.size();
    for (std::size_t color = 0; color + 1 < joint_starts_.size(); ++color) {
        parallel_for(joint_starts_[color + 1] - joint_starts_[color], grain, [&](std::size_t index) {
            joints_[joint_starts_[color] + index].run_pass(pass, bodies_, substep);
        });
    }
}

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
    for (; sweeps < 2 || (sweeps < most_sweeps && any_bundle(&Bundle::is_unsettled)); ++sweeps) {
        run_contacts(Pass::hold, context);
        run_joints(Pass::hold, context.substep);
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

void GroupSolver::take_impacts(const BundleContext& context) {
    std::size_t effort = joints_.size();
    for (BundleList& slab : std::span(slabs_).first(slab_count_)) effort += slab.bundles().size();
    const bool is_held = !joints_.empty() || any_bundle(&Bundle::holds);
    int sweeps_left = is_held ? static_cast<int>(min(holding_effort / effort, most_holding_sweeps)) : 0;
    const auto [first, end] = slots_of(0, slab_count_);
    for (int round = 0; round < most_impact_rounds; ++round) {
        const bool may_hold = sweeps_left >= 2;
        if (may_hold) std::fill(bodies_.moment.begin() + first, bodies_.moment.begin() + end, no_moment);
        run_contacts(Pass::bounce, context);
        if (!any_bundle(&Bundle::has_struck)) return;
        if (may_hold) sweeps_left -= hold_bodies(context, sweeps_left);
    }
}

void GroupSolver::take_substeps(const GroupState& state, const Substep& substep, int count) {
    const Integrator integrator(model_.bodies, plan_.bodies.order(), bodies_, substep,
                                count * substep.duration);
    const auto for_bodies = [&](const auto& work) {
        // The last slab of a large group has none.
        parallel_for(group_.is_large ? slab_count_ - 1 : 1, 1,
                     [&](std::size_t slab) { work(slots_of(slab, slab + 1)); });
    };
    BundleContext context{bodies_, state.contacts.patches, state.impulses, substep};
    const auto run = [&](Pass pass) {
        run_joints(pass, context.substep);
        run_contacts(pass, context);
    };
    for_bodies([&](const Slots& slots) { integrator.load(slots, state.bodies); });
    run_joints(Pass::set_up, substep);
    set_up_contacts(state, context);
    const bool bounces = any_bundle(&Bundle::bounces);
    for (int index = 0; index < count; ++index) {
        if (bounces) take_impacts(context);
        for_bodies([&](const Slots& slots) { integrator.accelerate(slots); });
        run_joints(Pass::warm_start, substep);
        if (index == 0) run_contacts(Pass::warm_start, context);
        run(Pass::part);
        for_bodies([&](const Slots& slots) { integrator.move(slots); });
        context.substep.elapsed = (index + 1) * substep.duration;
        run(Pass::rest);
    }
    run_contacts(Pass::finish, context);
    for_bodies([&](const Slots& slots) { integrator.store(slots, state.bodies); });
}

void GroupSolver::solve(std::size_t group, const GroupState& state, const Step& piece, int pieces) {
    group_ = plan_.groups[group];
    slab_count_ = group_.last_slab + 1 - group_.first_slab;
    order_joints(plan_.joints[group], state, piece.time_at(0.5));

    const int whole_count = static_cast<int>(group_.substeps);
    // With fewer in a piece, a gyroscope would sink.
    const int count = max((whole_count + pieces - 1) / pieces, min(whole_count, joints_.empty() ? 2 : 4));
    Substep substep{.duration = piece.duration / count,
                    .gravity = piece.gravity,
                    .step_duration = piece.duration * pieces};
    const double frequency = phase_per_substep * whole_count / substep.step_duration;
    substep.between_bodies = {frequency, contact_damping_ratio, substep.duration};
    substep.against_collider = {firm_frequency_ratio * frequency, contact_damping_ratio, substep.duration};
    substep.of_joints = {firm_frequency_ratio * frequency, joint_damping_ratio, substep.duration};
    take_substeps(state, substep, count);
}

}  // namespace sim::rigid
