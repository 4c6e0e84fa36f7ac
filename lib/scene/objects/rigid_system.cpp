#include "scene/objects/rigid_system.hpp"

#include <algorithm>

#include "scene/keys/choice.hpp"
#include "scene/keys/types.hpp"
#include "scene/objects/collider_system.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

void declare_contact_solver(Keys& keys, rigid::ContactSettings& solver) {
    keys.optional(
        "substeps", solver.substeps, Integer(1, 10'000),
        "Of each step; more make contacts and joints stiffer. Left out, each group of touching bodies "
        "takes from 4 to 128, by its height and the sizes and masses in it.");
    keys.optional("sleeping", solver.sleeping, Boolean(),
                  "Bodies that have been still for half a second stop until something disturbs them.");
}

Choice<rigid::SolverSettings> rigid_solvers() {
    return Choice<rigid::SolverSettings>().option<rigid::ContactSettings>(
        "contact", "Many contacts at once: stacks, heaps and joints.", declare_contact_solver);
}

}  // namespace

void RigidSystem::add_kind(std::string owner, rigid::BodyKind kind) {
    model_.bodies.kinds.push_back(std::move(kind));
    ranges_.push_back({std::move(owner), static_cast<std::uint32_t>(model_.bodies.count())});
}

std::uint32_t RigidSystem::add_body(const Pose& pose, const Vec3& velocity, const Vec3& angular_velocity) {
    model_.bodies.kind_of.push_back(static_cast<std::uint32_t>(ranges_.size() - 1));
    state_.add(pose, velocity, angular_velocity);
    return ranges_.back().first + ranges_.back().count++;
}

std::size_t RigidSystem::add_joint(const rigid::JointSettings& joint) {
    model_.joints.emplace_back(joint, model_.bodies, state_);
    return model_.joints.size() - 1;
}

const RigidSystem::Range* RigidSystem::range_of(std::string_view owner) const {
    const auto found = std::ranges::find(ranges_, owner, &Range::owner);
    return found == ranges_.end() ? nullptr : &*found;
}

MovingBody RigidSystem::moving_body(std::size_t body) const {
    const rigid::BodyKind& kind = model_.bodies[body];
    const Pose &start = start_poses_[body], &end = state_.pose[body];
    const Vec3 turn =
        end.rotation == start.rotation ? Vec3{} : to_rotation_vector(end.rotation * inverse(start.rotation));
    return {{kind.solid, kind.surface, start, (end.position - start.position) / step_duration_,
             turn / step_duration_},
            start.to_world(kind.center),
            1 / kind.mass,
            kind.inverse_inertia_at(start.rotation)};
}

void RigidSystem::correct(std::size_t body, const BodyCorrection& correction) {
    rigid::displace(model_.bodies[body], state_.pose[body], correction.shift,
                    from_rotation_vector(correction.turn));
    state_.velocity[body] += correction.velocity;
    state_.angular_velocity[body] += correction.angular_velocity;
    solver_->body_was_disturbed(body);
}

void RigidSystem::declare(Keys& keys) {
    keys.optional("rigid_solver", settings_, rigid_solvers(), "How all rigid bodies are moved.");
}

void RigidSystem::start(Setup& setup) {
    colliders_ = &setup.shared<ColliderSystem>();
    steps_per_frame_ = static_cast<std::uint64_t>(setup.settings().time.steps_per_frame);
    step_duration_ = setup.settings().time.step_duration();
    start_poses_ = state_.pose;
    under_key("rigid_solver",
              [&] { solver_ = rigid::make_solver(settings_, model_, state_, colliders_->colliders()); });
}

void RigidSystem::step(const Step& step) {
    start_poses_ = state_.pose;
    solver_->step(state_, colliders_->colliders(), step);
    if (step.index % steps_per_frame_ == 0) reports_.clear();
    reports_.insert(reports_.end(), solver_->contact_reports().begin(), solver_->contact_reports().end());
}

void RigidSystem::list_fields(const StateVisitor& visit) {
    state_.list_fields(visit);
    solver_->list_fields(visit);
}

std::unique_ptr<System> make_rigid_system() { return std::make_unique<RigidSystem>(); }

}  // namespace sim::scene
