// Holds every rigid body and joint of a scene, and steps them with the solver that `rigid_solver` names.
#pragma once

#include <set>

#include "kernels/rigid/world.hpp"
#include "scene/refinement.hpp"
#include "scene/system.hpp"

namespace sim::scene {

class ColliderSystem;
struct ObjectDivergence;

/// Declares the key `rigid_solver`.
void declare_rigid_solver(Keys& keys, rigid::SolverSettings& settings);

class RigidSystem final : public System {
public:
    /// The bodies of one object.
    struct Range {
        std::string owner;
        std::uint32_t first = 0;
        std::uint32_t count = 0;
    };

    /// Starts the bodies of an object; `add_body` adds to the last.
    void add_kind(std::string owner, rigid::BodyKind kind);
    std::uint32_t add_body(const Pose& pose, const Vec3& velocity, const Vec3& angular_velocity);
    /// Returns the joint's index.
    std::size_t add_joint(const rigid::JointSettings& joint);
    void keep_contact_reports() { model_.reports_contacts = true; }

    const rigid::Model& model() const { return world_ ? world_->model() : model_; }
    const rigid::BodyState& state() const { return world_ ? world_->state() : start_; }
    bool has_started() const { return world_.has_value(); }
    const rigid::Solver& solver() const { return world_->solver(); }
    /// Once this system has started.
    const rigid::World& world() const { return *world_; }
    /// N and N·m on a joint's first body, as the mean of the last frame.
    const rigid::Wrench& joint_load(std::size_t joint) const { return joint_loads_[joint]; }
    /// s on the animation clock.
    double time() const { return time_; }
    double step_duration() const { return step_duration_; }
    /// For the coupling, once this system has started. What it detaches throws rigid::BodyDivergence.
    coupling::BodySolver& participant() { return *world_; }
    /// The same divergence, with the names of the bodies.
    ObjectDivergence named(const rigid::BodyDivergence& divergence) const;
    /// Whether the solver lets the bodies change shape.
    bool has_soft_bodies() const;
    Refinement refinement() const;
    /// In the order of the kinds, which is that of their names.
    std::span<const Range> ranges() const { return ranges_; }
    /// Null if no rigid object has this name.
    const Range* range_of(std::string_view owner) const;
    /// Of all the steps of the last frame.
    std::span<const rigid::ContactReport> contact_reports() const { return reports_; }

    /// For later phases: a body at the start of the step being taken, with the steady motion that takes it to
    /// where it has ended.
    Collider moving_body(std::size_t body) const;
    /// Whether the body has been there through that step, for the object of this name.
    bool is_obstacle(std::size_t body, const std::string& name) const;
    /// Whether any body passes through the object of this name.
    bool is_ignored(const std::string& name) const { return ignored_.contains(name); }

    Phase phase() const override { return Phase::rigid_bodies; }
    void declare(Keys& keys) override;
    void start(Setup& setup) override;
    void step(const Step& step) override;
    void list_fields(const StateVisitor& visit) override;

private:
    /// Returns the name of a body, or of a collider numbered as in a ContactReport.
    std::string quoted_name(std::size_t index) const;

    void resolve_ignored_colliders();

    rigid::SolverSettings settings_;
    std::vector<Range> ranges_;
    std::set<std::string> ignored_;
    rigid::Model model_;      ///< until the world takes it, at the start
    rigid::BodyState start_;  ///< likewise
    std::optional<rigid::World> world_;

    const ColliderSystem* colliders_ = nullptr;
    std::uint64_t steps_per_frame_ = 1;
    double step_duration_ = 0;
    std::vector<Pose> start_poses_;     ///< of the step being taken
    double start_time_ = 0, time_ = 0;  ///< likewise
    std::vector<rigid::ContactReport> reports_;
    std::vector<rigid::Wrench> joint_loads_;
};

}  // namespace sim::scene
