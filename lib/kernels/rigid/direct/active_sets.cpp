// Newton's method on the velocities and the impulses together (Alart and Curnier 1991). A row holds if the
// impulse that it has, less its effective mass times its error, lies within its bounds. Each step solves the
// rows that hold as equations and leaves the others at their bounds, so it can change its mind about any
// number of them at once.
#include "kernels/rigid/direct/constraint_solver.hpp"

namespace sim::rigid {
namespace {

/// Past this many steps it is seldom getting anywhere.
constexpr int most_active_sets = 12;

}  // namespace

/// Returns the N·s of friction that would stop the slip, if there were no limit.
double ConstraintSolver::wanted_friction(const Constraint& constraint) {
    double sum = 0;
    for (const RowState& state : friction_of(constraint)) sum += square(state.wanted());
    return sqrt(sum);
}

/// How far the impulses and the errors are from obeying their rows, in tolerances.
double ConstraintSolver::residual() {
    double largest = 0;
    const auto note = [&](const RowState& state, double allowed, double leeway) {
        const double off = abs(state.impulse - allowed), unit = tolerance_ * state.effective_mass + leeway;
        if (!(off <= largest * unit)) largest = off < infinity ? off / unit : infinity;
    };
    for (const Constraint& constraint : constraints_) {
        for (std::uint32_t row = constraint.first; row < constraint.friction; ++row)
            note(states_[row], clamp(states_[row].wanted(), rows_[row].low, rows_[row].high), 0);
        const double wanted = wanted_friction(constraint);
        const bool sticks = wanted <= constraint.limit;
        for (const RowState& state : friction_of(constraint))
            note(state, state.wanted() * (sticks ? 1 : constraint.limit / wanted),
                 sticks ? 0 : friction_precision * constraint.limit);
    }
    return largest;
}

/// Sets the weights, and the impulses of the rows that do not hold. One within `leeway` of holding, in m/s,
/// is taken to. Returns whether the same rows hold as before.
bool ConstraintSolver::choose_active_set(double leeway) {
    bool is_same = true;
    const auto choose = [&](RowState& state, bool holds, double weight, double impulse) {
        is_same = is_same && holds == (state.weight == state.stiffness);
        state.weight = holds ? state.stiffness : weight;
        if (!holds) state.impulse = impulse;
    };
    for (const Constraint& constraint : constraints_) {
        for (std::uint32_t row = constraint.first; row < constraint.friction; ++row) {
            const double wanted = states_[row].wanted(), margin = leeway * states_[row].effective_mass;
            const double low = rows_[row].low, high = rows_[row].high;
            choose(states_[row], wanted > low - margin && wanted < high + margin && low < high, 0,
                   clamp(wanted, low, high));
        }
        // Friction that slips is limit · y/|y| for the wanted y, which itself moves with the friction.
        const double wanted = wanted_friction(constraint);
        const bool sticks = wanted < constraint.limit, turns = !sticks && constraint.limit > 0;
        for (RowState& state : friction_of(constraint)) {
            state.direction = turns ? state.wanted() / wanted : 0;
            const double weight =
                turns ? min(state.effective_mass * constraint.limit / (wanted - constraint.limit),
                            state.stiffness / 2)
                      : 0;
            choose(state, sticks, weight, constraint.limit * state.direction);
        }
    }
    return is_same;
}

/// Changes the impulses as their weights say, for these speeds of the rows.
void ConstraintSolver::follow_speeds(double RowState::*speed) {
    for (const Constraint& constraint : constraints_) {
        double along_slip = 0;
        for (const RowState& state : friction_of(constraint)) along_slip += state.direction * state.*speed;
        for (std::uint32_t row = constraint.first; row < constraint.end; ++row) {
            RowState& state = states_[row];
            state.impulse -= state.weight * (state.*speed - state.direction * along_slip);
        }
    }
}

bool ConstraintSolver::solve_by_active_sets(std::span<Vector6> velocities) {
    for (int count = 0; count < most_active_sets; ++count) {
        // The impulses of a wrong choice may be vast and cancel each other. They must not become the
        // multipliers.
        const bool is_settled = choose_active_set(count == 0 ? tolerance_ : 0) && count > 0;
        for (RowState& state : states_) {
            if (state.weight != state.stiffness) continue;
            if (is_settled) state.take_as_multiplier();
            state.impulse = state.multiplier;
        }
        follow_speeds(&RowState::error);
        find_step(velocities);
        take_step(velocities, 1);
        follow_speeds(&RowState::along_step);
        if (update_friction_limits() <= 1 && residual() <= 1) return true;
    }
    return false;
}

}  // namespace sim::rigid
