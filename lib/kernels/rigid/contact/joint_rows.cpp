#include "kernels/rigid/contact/joint_rows.hpp"

namespace sim::rigid {

struct JointRows::Placement : JointFrames {
    std::array<Vec3, 2> centers;
    std::array<Mat3, 2> scalings;

    Row along(const Vec3& direction) const {
        return {direction, scalings[0] * cross(sides[0].position - centers[0], direction),
                scalings[1] * cross(sides[0].position - centers[1], direction)};
    }
    Row about(const Vec3& direction) const { return {{}, scalings[0] * direction, scalings[1] * direction}; }
};

void JointRows::Row::add(const Row& other, double share) {
    direction += other.direction * share;
    turn_a += other.turn_a * share;
    turn_b += other.turn_b * share;
}

JointRows::JointRows(const Joint& joint, JointState& state, const Bodies& model, const BodyState& bodies,
                     std::span<const std::uint32_t> slot_of, double time)
    : joint_(&joint), state_(&state), motor_speed_(joint.motor ? joint.motor->speed.at(time) : 0) {
    for (std::size_t side = 0; side < 2; ++side) {
        const std::uint32_t body = joint.bodies[side];
        slots_[side] = body == the_world ? static_cast<std::uint32_t>(slot_of.size()) : slot_of[body];
        start_[side] = principal_pose(model, bodies, body);
        if (body != the_world) inverse_mass_ += 1 / model[body].mass;
    }
}

double JointRows::coupling(const Row& one, const Row& other) const {
    return inverse_mass_ * dot(one.direction, other.direction) + dot(one.turn_a, other.turn_a) +
           dot(one.turn_b, other.turn_b);
}

JointRows::Lock JointRows::orthogonal(const Row& row, double error) const {
    Lock result{row, 0, error};
    for (const Lock& earlier : std::span(locks_).first(lock_count_)) {
        const double share = coupling(result.row, earlier.row) * earlier.mass;
        result.row.add(earlier.row, -share);
        result.error -= earlier.error * share;
    }
    const double inverse_mass = coupling(result.row, result.row);
    result.mass = inverse_mass > 0 ? 1 / inverse_mass : 0;
    return result;
}

void JointRows::lock(const Row& row, double error) {
    locks_[lock_count_] = orthogonal(row, error);
    ++lock_count_;
}

void JointRows::follow(const SolverBodies& bodies) {
    Placement placed;
    for (std::size_t side = 0; side < 2; ++side) {
        const std::uint32_t slot = slots_[side];
        placed.scalings[side] = bodies.inertia[slot].scaling();
        placed.centers[side] = start_[side].position + bodies.shift[slot].linear.as<double>();
        const Quat turn = turn_by(bodies.shift[slot].angular.as<double>() * placed.scalings[side]);
        placed.sides[side] = Pose{placed.centers[side], turn * start_[side].rotation} * joint_->frames[side];
    }
    const JointKind kind = joint_->kind;
    const Mat3 axes = to_matrix(inverse(placed.sides[1].rotation));
    lock_count_ = 0;
    if (kind != JointKind::distance) {
        for (int axis = kind == JointKind::slider ? 1 : 0; axis < 3; ++axis) {
            lock(placed.along(axes[axis]), dot(placed.apart(), axes[axis]));
        }
    }
    if (kind == JointKind::hinge) {
        const Vec3 tilt = cross(axes.x, placed.axis(0));
        for (const Vec3& across : {axes.y, axes.z}) lock(placed.about(across), dot(tilt, across));
    } else if (kind == JointKind::slider || kind == JointKind::fixed) {
        const Vec3 turned = to_rotation_vector(placed.relative_rotation());
        for (int axis = 0; axis < 3; ++axis) lock(placed.about(axes[axis]), turned[axis]);
    }
    if (joint_->motor || joint_->limits.low > -infinity || joint_->limits.high < infinity)
        follow_coordinate(placed);
}

void JointRows::follow_coordinate(const Placement& placed) {
    const double coordinate = state_->coordinate = placed.coordinate(joint_->kind, state_->coordinate);
    Row row;
    switch (joint_->kind) {
        case JointKind::hinge: row = placed.about(placed.axis(1)); break;
        case JointKind::slider: row = placed.along(placed.axis(1)); break;
        case JointKind::ball: row = placed.about(normalized(cross(placed.axis(1), placed.axis(0)))); break;
        case JointKind::distance: row = placed.along(normalized(placed.apart())); break;
        case JointKind::fixed: break;
    }
    if (joint_->limits.low == joint_->limits.high) {
        lock(row, coordinate - joint_->limits.low);
        row = {};
    }
    free_ = orthogonal(row, 0);
}

double JointRows::speed_of(const Row& row, const SolverBodies& bodies) const {
    const PackedMotion &a = bodies.velocity[slots_[0]], &b = bodies.velocity[slots_[1]];
    return dot(row.direction, (a.linear - b.linear).as<double>()) + dot(row.turn_a, a.angular.as<double>()) -
           dot(row.turn_b, b.angular.as<double>());
}

void JointRows::apply(const Row& row, double impulse, SolverBodies& bodies) {
    const auto push = [&](std::uint32_t slot, const Vec3& turn, double amount) {
        bodies.velocity[slot].linear +=
            (row.direction * (amount * bodies.inertia[slot].inverse_mass)).as<float>();
        bodies.velocity[slot].angular += (turn * amount).as<float>();
    };
    push(slots_[0], row.turn_a, impulse);
    if (joint_->bodies[1] != the_world) push(slots_[1], row.turn_b, -impulse);
    applied_.add(row, impulse);
}

/// Makes up the difference between what the bodies have been given and the forces along the rows as they are
/// now.
void JointRows::warm_start(SolverBodies& bodies, double substep) {
    Row missing;
    for (std::size_t index = 0; index < lock_count_; ++index)
        missing.add(locks_[index].row, state_->locking[index] * substep);
    missing.add(free_.row, (state_->at_low_limit - state_->at_high_limit + state_->of_motor) * substep);
    missing.add(applied_, -1);
    apply(missing, 1, bodies);
}

void JointRows::follow_and_compare(const SolverBodies& bodies, double substep) {
    std::array<double, 7>& curving = state_->curving;
    const auto add_speeds = [&](double share) {
        for (std::size_t index = 0; index < lock_count_; ++index)
            curving[index] += speed_of(locks_[index].row, bodies) * share;
        curving.back() += speed_of(free_.row, bodies) * share;
    };
    curving = {};
    add_speeds(-1 / substep);
    follow(bodies);
    add_speeds(1 / substep);
}

/// The speeds are those that the rows will read `lead` seconds on. Aiming at the middle of the move sends a
/// swinging body along the chord of its arc, as RATTLE does (Andersen 1983); along the tangent it would lose
/// energy in every substep.
void JointRows::solve(SolverBodies& bodies, double substep, const Softness& softness, double lead) {
    // Moves `force` to where the lock's speed, taken with `sign`, is −bias, within its bounds.
    const auto adjust = [&](const Lock& lock, double sign, double& force, double bias, double scale,
                            const Limits& bounds) {
        const double wanted =
            scale * (force - lock.mass * (sign * speed_of(lock.row, bodies) + bias) / substep);
        const double allowed = clamp(wanted, bounds.low, bounds.high);
        apply(lock.row, sign * (allowed - force) * substep, bodies);
        force = allowed;
    };
    const auto stop = [&](double sign, double& force, double gap) {
        if (gap == infinity) return;
        const double bias =
            (gap > 0 ? gap / substep : gap * softness.rate) + sign * state_->curving.back() * lead;
        adjust(free_, sign, force, bias, gap > 0 ? 1 : softness.mass_scale, {0, infinity});
    };
    if (const std::optional<Motor>& motor = joint_->motor) {
        adjust(free_, 1, state_->of_motor, -motor_speed_, 1, {-motor->strength, motor->strength});
    }
    stop(1, state_->at_low_limit, state_->coordinate - joint_->limits.low);
    stop(-1, state_->at_high_limit, joint_->limits.high - state_->coordinate);
    for (std::size_t index = 0; index < lock_count_; ++index) {
        const double bias = locks_[index].error * softness.rate + state_->curving[index] * lead;
        adjust(locks_[index], 1, state_->locking[index], bias, softness.mass_scale, {});
    }
}

/// Against an impact. A motor of limited strength can give no impulse in an instant.
void JointRows::hold(SolverBodies& bodies) {
    const Row steady = applied_;
    const auto stop = [&](const Lock& lock, double speed) { apply(lock.row, -lock.mass * speed, bodies); };
    const double speed = speed_of(free_.row, bodies);
    if ((state_->at_low_limit > 0 && speed < 0) || (state_->at_high_limit > 0 && speed > 0)) {
        stop(free_, speed);
    } else if (joint_->motor && joint_->motor->strength == infinity) {
        stop(free_, speed - motor_speed_);
    }
    for (const Lock& lock : std::span(locks_).first(lock_count_)) stop(lock, speed_of(lock.row, bodies));
    applied_ = steady;
    bodies.share_moment(slots_[0], slots_[1]);
}

void JointRows::run_pass(Pass pass, SolverBodies& bodies, const Substep& substep) {
    switch (pass) {
        case Pass::set_up: follow(bodies); break;
        case Pass::hold: hold(bodies); break;
        case Pass::warm_start: warm_start(bodies, substep.duration); break;
        case Pass::part: solve(bodies, substep.duration, substep.of_joints, substep.duration / 2); break;
        case Pass::rest:
            follow_and_compare(bodies, substep.duration);
            solve(bodies, substep.duration, {}, 0);
            break;
        default: break;
    }
}

}  // namespace sim::rigid
