// Joints as rows for the constraint solver. A substep kicks the bodies, moves them, and kicks them again
// (RATTLE, Andersen 1983). The first kick aims at where the move will end, so it sends a swinging body along
// the chord of its arc. The second takes out the speed that the joints then forbid. That keeps momentum
// exactly, and energy closely.
//
// The joints of a tree are rigid. One that closes a loop is a very stiff spring with a damper, because loops
// repeat each other's rows, as a door's two hinges do, or lock, as a chain does that is pulled straight. Were
// those rigid, rounding would hold the door fast, and the chain's tension would be infinite.
#pragma once

#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/rigid/collision_shapes.hpp"
#include "kernels/rigid/direct/body_frame.hpp"
#include "kernels/rigid/direct/constraint_solver.hpp"
#include "kernels/rigid/joint.hpp"

namespace sim::rigid {

/// Up to six locks, a motor and two limits.
inline constexpr std::size_t most_joint_rows = 9;

/// What a joint carries from step to step. Angles count times the reach of the bodies, so all rows are in
/// metres.
struct JointState {
    using Scalar = double;
    std::array<double, most_joint_rows> forces{};  ///< N
    /// m/s²: over a substep h a row's value changes by its speed times h, plus this times h².
    std::array<double, most_joint_rows> curvatures{};
    double coordinate = 0;  ///< rad or m; a hinge counts its whole turns
};

struct JointKick {
    double duration = 0;  ///< s, of the substep
    double share = 0.5;   ///< of the substep's impulse that the first kick gives
    double time = 0;      ///< s on the animation clock, for the motors
};

/// The rows of an island's joints. They must be the first in the solver.
class JointConstraints {
public:
    void clear(std::size_t body_count, double island_mass, double step_duration);
    /// `bodies` index the frames.
    void add(const Joint& joint, const BodyPair& bodies, const Bodies& model,
             std::span<const CollisionShape> shapes);
    bool empty() const { return members_.empty(); }
    bool has_loops() const { return has_loops_; }

    /// Finds the rows for the bodies as they are now. What the first kick gave is kept for the second.
    void linearize(std::span<const BodyFrame> frames, std::span<JointState> states);

    /// Errors are corrected no faster than `push_rate` times a body's size, in m/s.
    void add_first_kick(ConstraintSolver& solver, std::span<const JointState> states, const JointKick& kick,
                        double push_rate);
    /// Given where the first kick takes the bodies, aims it again. Returns the worst miss, as a share of the
    /// size.
    double aim_again(ConstraintSolver& solver, std::span<const BodyFrame> moved,
                     std::span<const Vector6> velocities, std::span<JointState> states, double duration);
    void note_first_kick(const ConstraintSolver& solver);
    void add_second_kick(ConstraintSolver& solver, const JointKick& kick) const;
    /// Moves the forces that share of the way to the mean of the two kicks.
    void note_forces(const ConstraintSolver& solver, std::span<JointState> states, double duration,
                     double share) const;
    /// J that the rigid joints' forces do as their slight violations open or close. In a taut loop that is
    /// far more than a substep may make, and would hide what it does make.
    double violation_work(double duration) const;
    /// N·s, of all motors.
    double motor_impulse(const ConstraintSolver& solver) const;
    /// J that the motors put in, in a kick that changed the velocities so.
    double motor_work(const ConstraintSolver& solver, std::span<const Vector6> before,
                      std::span<const Vector6> after) const;

    /// What holds against an impact. A motor of limited strength gives no impulse in an instant.
    void add_impact(ConstraintSolver& solver, double time) const;
    /// Rows whose speeds are the displacements that close the joints, by no more than the bodies' size.
    void add_correction(ConstraintSolver& solver) const;

    /// J, in the joints that close loops.
    double spring_energy() const;

    struct Violation {
        double share = 0;  ///< of the size
        BodyPair bodies{};
    };
    Violation largest_violation() const;
    /// Whether any is open by more than the kicks can close, or than a load can stretch it.
    bool needs_correction() const;

private:
    enum class RowKind { lock, motor, limit };
    struct Row {
        RowKind kind = RowKind::lock;
        Jacobian jacobian{};
        double value = 0;    ///< m: a lock's error, a motor's coordinate, or the room left before a limit
        double goal = 0;     ///< m: the value that the first kick aims at
        double reached = 0;  ///< m: and that it leads to
        double carried = 0;  ///< N·s, of the first kick

        /// m by which it is broken.
        double violation() const {
            return kind == RowKind::lock ? abs(value) : kind == RowKind::limit ? max(-value, 0.0) : 0;
        }
    };
    struct Member {
        const Joint* joint;
        BodyPair bodies;
        double lever = 1;  ///< m by which angles count
        double size = 0;   ///< m, of the smaller body
        double mass_share = 1;
        bool closes_loop = false;
        std::size_t first_row = 0, row_count = 0;

        double coordinate_unit() const;
        double low_limit() const;
        /// Returns the metres by which it must be open to need a correction.
        double notable_violation() const;
    };
    struct Geometry;

    template <class Visit>
    void for_each_row(const Visit& visit) const;
    template <class MakeRow>
    void add_rows(ConstraintSolver& solver, const MakeRow& make_row) const;
    double motor_speed(const Member& member, double time, double duration) const;
    bool is_spring(std::size_t joint, const Row& row) const {
        return members_[joint].closes_loop && row.kind != RowKind::motor;
    }
    double spring_compliance(double duration) const;

    DisjointSets joined_{0};  ///< the bodies, and last the world
    std::uint32_t world_ = 0;
    bool has_loops_ = false;
    double island_mass_ = 0, step_duration_ = 0;
    std::vector<Member> members_;
    std::vector<Row> rows_;
};

}  // namespace sim::rigid
