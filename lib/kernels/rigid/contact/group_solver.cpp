#include "kernels/rigid/contact/group_solver.hpp"

#include <algorithm>
#include <numeric>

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

constexpr std::size_t bundles_per_block = 8, joints_per_block = 32, bodies_per_block = 256;

}  // namespace

std::uint32_t GroupSolver::node_of(std::uint32_t body) const {
    return body < bodies_.world() ? plan_.slots[body] : no_node;
}

void GroupSolver::bundle_contacts(const IslandGroup& group, std::span<const ContactKey> keys) {
    const std::uint32_t world = bodies_.world();
    nodes_.resize(2 * group.contacts.size());
    for (std::size_t index = 0; index < group.contacts.size(); ++index) {
        const Pair& pair = keys[group.contacts[index]].pair;
        nodes_[2 * index] = node_of(pair.a);
        nodes_[2 * index + 1] = node_of(pair.b);
    }
    const Coloring coloring = color_constraints(nodes_, 2, group.bodies.size());
    bundle_starts_.assign(1, 0);
    for (std::size_t color = 0; color < coloring.color_count(); ++color) {
        bundle_starts_.push_back(bundle_starts_.back() +
                                 (coloring.color(color).size() + lane_count - 1) / lane_count);
    }
    if (bundles_.size() < bundle_starts_.back()) {
        bundles_ = std::vector<Bundle>();  // nothing in them is worth a copy
        bundles_.resize(bundle_starts_.back() + bundle_starts_.back() / 8);
    }

    // A bundle costs as much as its lane with the most points, so those with equally many go together.
    parallel_for(coloring.color_count(), grain(1), [&](std::size_t color) {
        const std::span<Bundle> bundles = std::span(bundles_).subspan(
            bundle_starts_[color], bundle_starts_[color + 1] - bundle_starts_[color]);
        bundles.back().a.fill(world);
        bundles.back().b.fill(world);
        std::array<std::size_t, most_points + 1> next_slot{};
        for (const std::uint32_t index : coloring.color(color))
            ++next_slot[keys[group.contacts[index]].point_count];
        std::exclusive_scan(next_slot.begin(), next_slot.end(), next_slot.begin(), std::size_t{0});
        for (Bundle& bundle : bundles) bundle.lanes_used = bundle.point_count = 0;
        for (const std::uint32_t index : coloring.color(color)) {
            const ContactKey& key = keys[group.contacts[index]];
            const std::size_t slot = next_slot[key.point_count]++, lane = slot % lane_count;
            Bundle& bundle = bundles[slot / lane_count];
            bundle.a[lane] = key.pair.a;
            bundle.b[lane] = min(key.pair.b, world);
            bundle.contact[lane] = group.contacts[index];
            bundle.point_count = max(bundle.point_count, key.point_count);
            ++bundle.lanes_used;
        }
    });
}

void GroupSolver::order_joints(const IslandGroup& group, const GroupState& state, double time) {
    nodes_.clear();
    for (const std::uint32_t joint : group.joints) {
        for (const std::uint32_t body : model_.joints[joint].bodies) nodes_.push_back(node_of(body));
    }
    const Coloring coloring = color_constraints(nodes_, 2, group.bodies.size());
    joint_starts_ = coloring.starts;
    joints_.clear();
    for (const std::uint32_t index : coloring.order) {
        const std::uint32_t joint = group.joints[index];
        joints_.emplace_back(model_.joints[joint], state.joints[joint], model_.bodies, state.bodies, time);
    }
}

void GroupSolver::run_joints(Pass pass, const Substep& substep) {
    for (std::size_t color = 0; color + 1 < joint_starts_.size(); ++color) {
        parallel_for(joint_starts_[color + 1] - joint_starts_[color], grain(joints_per_block),
                     [&](std::size_t index) {
                         joints_[joint_starts_[color] + index].run_pass(pass, bodies_, substep);
                     });
    }
}

void GroupSolver::run_contacts(Pass pass, const BundleContext& context) {
    for (std::size_t color = 0; color + 1 < bundle_starts_.size(); ++color) {
        const std::size_t first = bundle_starts_[color];
        parallel_blocks(bundle_starts_[color + 1] - first, grain(bundles_per_block),
                        [&](std::size_t begin, std::size_t end) {
                            run_pass(pass, std::span(bundles_).subspan(first + begin, end - begin), context);
                        });
    }
}

void GroupSolver::take_impacts(const BundleContext& context) {
    for (int round = 0; round < most_impact_rounds; ++round) {
        run_contacts(Pass::bounce, context);
        if (std::ranges::none_of(std::span(bundles_).first(bundle_starts_.back()), &Bundle::has_struck))
            return;
    }
}

void GroupSolver::take_substeps(const IslandGroup& group, const GroupState& state, const Substep& substep,
                                int count) {
    const Integrator integrator(model_.bodies, bodies_, substep);
    const auto for_bodies = [&](const auto& work) {
        parallel_blocks(group.bodies.size(), grain(bodies_per_block),
                        [&](std::size_t begin, std::size_t end) {
                            work(std::span(group.bodies).subspan(begin, end - begin));
                        });
    };
    BundleContext context{bodies_, state.contacts.patches, state.impulses, substep};
    const auto run = [&](Pass pass) {
        run_joints(pass, context.substep);
        run_contacts(pass, context);
    };
    for_bodies([&](Integrator::List list) { integrator.load(list, state.bodies); });
    run(Pass::set_up);
    const bool bounces =
        std::ranges::any_of(std::span(bundles_).first(bundle_starts_.back()), &Bundle::bounces);
    for (int index = 0; index < count; ++index) {
        if (bounces) take_impacts(context);
        for_bodies([&](Integrator::List list) { integrator.accelerate(list); });
        run_joints(Pass::warm_start, substep);
        if (index == 0) run_contacts(Pass::warm_start, context);
        run(Pass::part);
        for_bodies([&](Integrator::List list) { integrator.move(list); });
        context.substep.elapsed = (index + 1) * substep.duration;
        run(Pass::rest);
    }
    run_contacts(Pass::finish, context);
    for_bodies([&](Integrator::List list) { integrator.store(list, state.bodies); });
}

void GroupSolver::solve(const IslandGroup& group, const GroupState& state, const Step& piece, int pieces) {
    is_threaded_ = group.is_large;
    bundle_contacts(group, state.contacts.keys);
    order_joints(group, state, piece.time_at(0.5));

    const int whole_count = static_cast<int>(group.substeps);
    const int count = max((whole_count + pieces - 1) / pieces, min(whole_count, 2));
    Substep substep{.duration = piece.duration / count,
                    .gravity = piece.gravity,
                    .step_duration = piece.duration * pieces};
    const double frequency = phase_per_substep * whole_count / substep.step_duration;
    substep.between_bodies = {frequency, contact_damping_ratio, substep.duration};
    substep.against_collider = {firm_frequency_ratio * frequency, contact_damping_ratio, substep.duration};
    substep.of_joints = {firm_frequency_ratio * frequency, joint_damping_ratio, substep.duration};

    const auto work = [&] { take_substeps(group, state, substep, count); };
    is_threaded_ ? with_threads_standing_by(work) : work();
}

}  // namespace sim::rigid
