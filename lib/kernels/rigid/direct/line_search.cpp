// With γ the allowed impulse nearest to λ − (J v − target) / R, the expression v − v* − Jᵀγ is the gradient
// of a convex function of v, the augmented Lagrangian. So Newton's method with an exact line search cannot
// fail to bring it to zero (Todorov 2014; Castro, Permenter and Han 2022), though each of its steps finds
// only a row or two that change.
#include <algorithm>

#include "kernels/rigid/direct/constraint_solver.hpp"

namespace sim::rigid {
namespace {

/// A round that leaves more than this share of the error is followed by stiffer ones, down to the last
/// compliance. While friction is changing, the impulses have reason to, and the second share counts.
constexpr double slow_progress = 0.2, no_progress = 0.7, stiffening = 0.03, last_compliance = 1e-9;
/// Errors of this many tolerances are a contradiction, if the stiffest rounds leave them.
constexpr double contradiction = 100;
/// Rows that contradict each other get this compliance, which keeps their impulses finite.
constexpr double squeezed_compliance = 1e-5;

/// After so many rounds the limits of friction are kept as they are.
constexpr int most_friction_rounds = 24, most_rounds = 40;
constexpr int most_newton_steps = 100, most_line_steps = 40;
/// A line search ends at this share of the slope at its start.
constexpr double line_precision = 0.1;
/// A shorter step shows that the slope is lost in rounding.
constexpr double least_length = 1e-11;

}  // namespace

/// γ and its derivative, that far along the Newton step.
void ConstraintSolver::evaluate(double step_length) {
    for (const Constraint& constraint : constraints_) {
        double squared_friction = 0;
        for (std::uint32_t row = constraint.first; row < constraint.end; ++row) {
            RowState& state = states_[row];
            const double wanted =
                state.multiplier - (state.error + state.along_step * step_length) * state.stiffness;
            state.impulse = clamp(wanted, rows_[row].low, rows_[row].high);
            state.weight = wanted > rows_[row].low && wanted < rows_[row].high ? state.stiffness : 0;
            if (row >= constraint.friction) squared_friction += square(wanted);
        }
        if (constraint.friction == constraint.end || squared_friction < square(constraint.limit)) continue;
        const double inverse_length = constraint.limit > 0 ? 1 / sqrt(squared_friction) : 0;
        for (RowState& state : friction_of(constraint)) {
            state.direction = state.impulse * inverse_length;
            state.impulse = constraint.limit * state.direction;
            state.weight *= constraint.limit * inverse_length;
        }
    }
}

ConstraintSolver::Slope ConstraintSolver::slope_at(double step_length, const Slope& inertial) {
    evaluate(step_length);
    Slope slope{inertial.first + inertial.second * step_length, inertial.second};
    for (const RowState& state : states_) {
        slope.first -= state.impulse * state.along_step;
        slope.second += state.weight * square(state.along_step);
    }
    for (const Constraint& constraint : constraints_) {
        if (!slips(constraint)) continue;
        double along_slip = 0;
        for (const RowState& state : friction_of(constraint))
            along_slip += state.direction * state.along_step;
        slope.second -= states_[constraint.friction].weight * square(along_slip);
    }
    return slope;
}

/// The length of step, up to 1, at which the slope is zero: by Newton's method, within a bracket.
double ConstraintSolver::search_line(std::span<const Vector6> velocities, double decrement) {
    Slope inertial;
    for (std::size_t body = 0; body < step_.size(); ++body) {
        Vector6 change = velocities[body];
        add_multiple(change, free_[body], -1);
        inertial.first += dot(change, step_[body]);
        inertial.second += dot(step_[body], step_[body]);
    }
    double low = 0, high = 1, length = 1;
    for (int count = 0; count < most_line_steps; ++count) {
        const Slope slope = slope_at(length, inertial);
        if (abs(slope.first) <= line_precision * decrement || (count == 0 && slope.first < 0)) break;
        (slope.first < 0 ? low : high) = length;
        length -= slope.first / slope.second;
        if (!(length > low && length < high)) length = (low + high) / 2;
    }
    return length;
}

void ConstraintSolver::minimize(std::span<Vector6> velocities) {
    double enough = infinity;
    for (const RowState& state : states_)
        enough = state.effective_mass > 0 ? min(enough, state.effective_mass * square(tolerance_)) : enough;
    for (int count = 0; count < most_newton_steps; ++count) {
        evaluate(0);
        const double decrement = find_step(velocities);
        const double length = decrement <= enough ? 1 : search_line(velocities, decrement);
        take_step(velocities, length);
        if (decrement <= enough || length < least_length) break;
    }
    evaluate(0);
}

/// Makes γ the multipliers. Returns by how much the rows gave way to it, in tolerances.
double ConstraintSolver::take_impulses() {
    double largest = 0;
    for (RowState& state : states_) {
        if (state.stiffness > 0 && state.compliance == 0)
            largest = max(largest, abs(state.impulse - state.multiplier) / state.stiffness);
        state.take_as_multiplier();
    }
    return largest / tolerance_;
}

bool ConstraintSolver::solve_rigidly(std::span<Vector6> velocities) {
    take_guesses();
    double compliance = first_compliance, last_error = infinity;
    for (int round = 0; round < most_rounds; ++round) {
        minimize(velocities);
        const double error = take_impulses();
        const bool is_settled = round >= most_friction_rounds || update_friction_limits() <= 1;
        if (error <= 1 && is_settled) return true;
        if (error > max((is_settled ? slow_progress : no_progress) * last_error, 1.0)) {
            if (compliance <= last_compliance && is_settled) return error <= contradiction;
            compliance = max(compliance * stiffening, last_compliance);
            set_compliance(compliance);
        }
        last_error = error;
    }
    return last_error <= contradiction;
}

void ConstraintSolver::solve_compliantly(std::span<Vector6> velocities) {
    std::ranges::fill(guesses_, 0);
    take_guesses();
    std::ranges::copy(free_, velocities.begin());
    set_compliance(squeezed_compliance);
    measure_errors(velocities);
    for (int round = 0; round < most_friction_rounds; ++round) {
        minimize(velocities);
        if (update_friction_limits() <= 1) break;
    }
}

}  // namespace sim::rigid
