#include "scene/objects/rigid/rigid_system.hpp"

#include <algorithm>

#include "scene/blame.hpp"
#include "scene/keys/choice.hpp"
#include "scene/keys/types.hpp"
#include "scene/objects/collider/collider_system.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

constexpr double notable_overlap_share = 0.1;  // of a body's size

void declare_contact_solver(Keys& keys, rigid::ContactSettings& solver) {
    keys.optional(
        "substeps", solver.substeps, Integer(1, 10'000),
        "The fewest substeps in each step. Each island takes as many more as its own error asks for.");
    keys.optional("sleeping", solver.sleeping, Boolean(),
                  "Whether bodies that have been still and in balance for half a second sleep until "
                  "something disturbs them.");
}

void declare_penalty(Keys& keys, rigid::PenaltySettings& solver) {
    keys.optional("stiffness", solver.stiffness, Number("N/m").above(0),
                  "The stiffness of the spring at each vertex. Left out, it is mass × (100 m/s / width)² for "
                  "each body.");
}

void declare_barrier(Keys& keys, rigid::BarrierSettings& solver) {
    keys.optional("stiffness", solver.stiffness, Number("N·m").above(0),
                  "The barrier's stiffness: the force at a vertex times its separation. Left out, it is mass "
                  "× 20 m/s² × width for each body.");
}

void declare_shape_matching(Keys& keys, rigid::ShapeMatchingSettings& solver) {
    keys.optional(
        "stiffness", solver.stiffness, Number().above(0).at_most(1),
        "The share of the way back to its place that a vertex goes in 1/60 s. Under 1 bodies are soft.");
    keys.optional("linear_share", solver.linear_share, Number().between(0, 0.99),
                  "The share of linear deformation: at 0 a soft body dents where it is hit; near 1 the whole "
                  "of it squashes and wobbles.");
}

Choice<rigid::SolverSettings> rigid_solvers() {
    return Choice<rigid::SolverSettings>()
        .option<rigid::ContactSettings>("contact",
                                        "A solver for many contacts at once: stacks, heaps and joints.",
                                        declare_contact_solver)
        .option<rigid::ImpulseSettings>(
            "impulse", "Textbook: one impulse at the mean of the vertices inside a collider.")
        .option<rigid::PenaltySettings>("penalty", "Textbook: a spring at each vertex inside a collider.",
                                        declare_penalty)
        .option<rigid::BarrierSettings>("barrier", "Textbook: a logarithmic barrier that no vertex crosses.",
                                        declare_barrier)
        .option<rigid::ShapeMatchingSettings>(
            "shape_matching", "Textbook: vertices collide alone, and are pulled back into shape.",
            declare_shape_matching);
}

}  // namespace

void RigidSystem::add_kind(std::string owner, rigid::BodyKind kind) {
    ignored_.insert(kind.filter.ignored.begin(), kind.filter.ignored.end());
    model_.bodies.kinds.push_back(std::move(kind));
    ranges_.push_back({std::move(owner), static_cast<std::uint32_t>(model_.bodies.count())});
}

std::uint32_t RigidSystem::add_body(const Pose& pose, const Vec3& velocity, const Vec3& angular_velocity) {
    model_.bodies.kind_of.push_back(static_cast<std::uint32_t>(ranges_.size() - 1));
    start_.add(pose, velocity, angular_velocity);
    return ranges_.back().first + ranges_.back().count++;
}

std::size_t RigidSystem::add_joint(const rigid::JointSettings& joint) {
    model_.joints.emplace_back(joint, model_.bodies, start_);
    return model_.joints.size() - 1;
}

Refinement RigidSystem::refinement() const {
    if (!std::holds_alternative<rigid::ContactSettings>(settings_)) {
        return {
            .is_refined = false,
            .caveat = "near a collider the textbook solvers choose their own substeps, whatever the step"};
    }
    const auto [most, heap_guess] = solver().substeps();
    Refinement refinement{.substeps = {"rigid_solver.substeps", most, heap_guess}};
    if (heap_guess > 0) refinement.epsilon = std::numeric_limits<float>::epsilon();
    return refinement;
}

bool RigidSystem::has_soft_bodies() const {
    const auto* matching = std::get_if<rigid::ShapeMatchingSettings>(&settings_);
    return matching != nullptr && (matching->stiffness < 1 || matching->linear_share > 0);
}

const RigidSystem::Range* RigidSystem::range_of(std::string_view owner) const {
    const auto found = std::ranges::lower_bound(ranges_, owner, {}, &Range::owner);
    return found == ranges_.end() || found->owner != owner ? nullptr : &*found;
}

Collider RigidSystem::moving_body(std::size_t body) const {
    const rigid::BodyKind& kind = model().bodies[body];
    Collider moving{kind.solid, kind.surface};
    moving.move(start_poses_[body], state().pose[body], step_duration_);
    return moving;
}

bool RigidSystem::is_obstacle(std::size_t body, const std::string& name) const {
    const rigid::BodyKind& kind = model().bodies[body];
    return kind.lifetime.holds(start_time_) && !kind.filter.ignores(name);
}

void RigidSystem::resolve_ignored_colliders() {
    std::multimap<std::string_view, std::uint32_t> by_owner;
    for (std::uint32_t index = 0; index < colliders_->colliders().size(); ++index)
        by_owner.emplace(colliders_->owner(index), index);
    for (rigid::BodyKind& kind : model_.bodies.kinds) {
        for (const std::string& name : kind.filter.ignored) {
            for (auto [next, end] = by_owner.equal_range(name); next != end; ++next)
                kind.filter.colliders.push_back(next->second);
        }
        std::ranges::sort(kind.filter.colliders);
    }
}

void declare_rigid_solver(Keys& keys, rigid::SolverSettings& settings) {
    keys.optional("rigid_solver", settings, rigid_solvers(),
                  "The method by which all rigid bodies are stepped.");
}

void RigidSystem::declare(Keys& keys) { declare_rigid_solver(keys, settings_); }

void RigidSystem::start(Setup& setup) {
    colliders_ = &setup.shared<ColliderSystem>();
    steps_per_frame_ = static_cast<std::uint64_t>(setup.settings().time.steps_per_frame);
    step_duration_ = setup.settings().time.step_duration();
    start_poses_ = state().pose;
    joint_loads_.resize(model_.joints.size());
    resolve_ignored_colliders();
    // If the world refuses them, the bodies are still needed to find the one to blame.
    under_key("rigid_solver", [&] { world_.emplace(model_, start_, settings_, colliders_->colliders()); });
    model_ = {};
    start_ = {};
    if (!std::holds_alternative<rigid::ContactSettings>(settings_) && model().bodies.count() > 1) {
        setup.notice("rigid_solver: this solver moves bodies against colliders only, so the " +
                     std::to_string(model().bodies.count()) +
                     " bodies pass through each other; \"contact\" lets them collide");
    }

    for (const Range& range : ranges_) {
        for (std::uint32_t member = 0; member < range.count; ++member) {
            const std::uint32_t body = range.first + member;
            if (state().penetration[body] < notable_overlap_share * model().bodies[body].size) continue;
            setup.notice(quoted_name(body) +
                         " starts deep in another body or a collider, and will be pushed out");
            break;
        }
    }
}

std::string RigidSystem::quoted_name(std::size_t index) const {
    if (index >= model().bodies.count()) return '"' + colliders_->owner(index - model().bodies.count()) + '"';
    const Range& range = ranges_[model().bodies.kind_of[index]];
    return '"' + range.owner + (range.count > 1 ? "." + std::to_string(index - range.first) : "") + '"';
}

ObjectDivergence RigidSystem::named(const rigid::BodyDivergence& divergence) const {
    const Range& range = ranges_[model().bodies.kind_of[divergence.body]];
    std::string cause = divergence.what();
    if (divergence.other) {
        cause += ", between " + quoted_name(divergence.body) + " and " + quoted_name(*divergence.other);
    } else if (range.count > 1) {
        cause += ", at " + quoted_name(divergence.body);
    }
    return {range.owner, Divergence(cause)};
}

void RigidSystem::step(const Step& step) {
    start_poses_ = state().pose;
    start_time_ = step.start_time;
    time_ = step.end_time;
    try {
        world_->step(colliders_->colliders(), step);
    } catch (const rigid::BodyDivergence& divergence) {
        throw named(divergence);
    }
    if (step.index % steps_per_frame_ == 0) {
        reports_.clear();
        std::ranges::fill(joint_loads_, rigid::Wrench{});
    }
    const auto steps = static_cast<double>(steps_per_frame_);
    for (std::size_t joint = 0; joint < joint_loads_.size(); ++joint)
        joint_loads_[joint] += world_->joint_loads()[joint] / steps;
    reports_.insert(reports_.end(), world_->contact_reports().begin(), world_->contact_reports().end());
}

void RigidSystem::list_fields(const StateVisitor& visit) {
    world_->list_fields(visit);
    visit("joint loads", joint_loads_);
    visit("time", time_);
}

std::unique_ptr<System> make_rigid_system() { return std::make_unique<RigidSystem>(); }

}  // namespace sim::scene
