// The constraints of one joint during a step. They are made orthogonal to each other by Gram–Schmidt, so that
// solving them one by one solves them all at once, however long the lever or light the body.
#pragma once

#include "kernels/rigid/contact/bundles.hpp"
#include "kernels/rigid/joint.hpp"

namespace sim::rigid {

/// What a joint carries from step to step.
struct JointState {
    using Scalar = double;
    std::array<double, 6> locking{};  ///< N or N·m, of the constraints that always hold
    double at_low_limit = 0;          ///< N or N·m
    double at_high_limit = 0;
    double of_motor = 0;
    /// m/s² or rad/s²: how the turning of each lock's row, and last of the coordinate's, changes its speed.
    std::array<double, 7> curving{};
    double coordinate = 0;  ///< rad or m; a hinge counts its whole turns
};

class JointRows {
public:
    JointRows(const Joint& joint, JointState& state, const Bodies& model, const BodyState& bodies,
              std::span<const std::uint32_t> slot_of, double time);

    /// Pass::warm_start is for every substep, because the rows turn with the bodies.
    void run_pass(Pass pass, SolverBodies& bodies, const Substep& substep);

private:
    /// An impulse on a along `direction`, the opposite one on b, and the torques in the scaled axes.
    struct Row {
        Vec3 direction, turn_a, turn_b;

        void add(const Row& other, double share);
    };
    struct Lock {
        Row row;
        double mass = 0, error = 0;
    };
    struct Placement;

    void follow(const SolverBodies& bodies);
    void follow_and_compare(const SolverBodies& bodies, double substep);
    void follow_coordinate(const Placement& placed);
    Lock orthogonal(const Row& row, double error) const;
    void lock(const Row& row, double error);
    double coupling(const Row& one, const Row& other) const;
    double speed_of(const Row& row, const SolverBodies& bodies) const;
    void apply(const Row& row, double impulse, SolverBodies& bodies);
    void warm_start(SolverBodies& bodies, double substep);
    void hold(SolverBodies& bodies);
    void solve(SolverBodies& bodies, double substep, const Softness& softness, double lead);

    const Joint* joint_;
    JointState* state_;
    std::array<std::uint32_t, 2> slots_;
    std::array<Pose, 2> start_;  ///< of the bodies' principal axes
    double motor_speed_ = 0;
    double inverse_mass_ = 0;  ///< of both bodies, summed
    std::array<Lock, 6> locks_;
    std::size_t lock_count_ = 0;
    Lock free_;    ///< along the coordinate
    Row applied_;  ///< all that this substep has given the bodies
};

}  // namespace sim::rigid
