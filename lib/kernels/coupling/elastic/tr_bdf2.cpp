// With d = 1 − 1/√2, a substep of length h is the trapezoidal rule over 2 d h, and then the backward
// difference formula over the rest. Both stages come to the same form: from a base position and velocity, a
// step of backward Euler of length d h.
//
// The forces at the two ends of the first stage count alike in all that follows. So a link has one impulse
// for that stage, and needs none from before.
#include "kernels/coupling/elastic/tr_bdf2.hpp"

#include <algorithm>

#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

constexpr double stage_share = 1 - std::numbers::sqrt2 / 2;  // d
constexpr double carried =
    (1 - stage_share) / (2 * stage_share);  // of the first stage's change, into the second's base

}  // namespace

void TrBdf2::prepare() {
    is_held_ = !unknowns_.led.empty() || !unknowns_.pull.empty() ||
               links_.may_hold(length(interval_.step.gravity) * square(interval_.substep));
    const std::size_t count = unknowns_.position.size();
    free_.resize(count);
    mass_.resize(count);
    for (std::vector<Vec3>* values : {&start_, &first_gain_, &error_}) values->resize(unknowns_.node_count());
    // A sheet takes each correction for an impulse at the substep's start, which moves it 1/d times as far as
    // one in a stage.
    for (std::size_t node = 0; node < count; ++node) {
        const double inverse = unknowns_.inverse_mass[node];
        mass_[node] = inverse > 0 ? (node < unknowns_.first_sheet_node() ? 1 : stage_share) / inverse : 0;
    }
    for (const Unknowns::Part& part : unknowns_.parts) {
        const double drag = 1 + seconds_ * part.solid->options().damping;
        for (double& mass : part.of(mass_)) mass *= drag;
        part.solid->memory().preconditioner.prepare(part.of(unknowns_.position), drag, square(seconds_));
    }
}

bool TrBdf2::solve_stage(double substeps, double weight) {
    links_.recall_loads(interval_.substep, weight);
    std::copy(free_.begin() + unknowns_.node_count(), free_.end(),
              unknowns_.position.begin() + unknowns_.node_count());
    for (const auto& [node, tether] : unknowns_.led)
        unknowns_.position[node] = tether->at(interval_.share_after(substeps));
    links_.aim(substeps, unknowns_.position);
    const bool is_solved = newton_.solve({free_, mass_, square(seconds_), tolerance_, firmness_});
    newton_steps_ = max(newton_steps_, newton_.steps());
    return is_solved;
}

// Newton's method starts from a solid in free flight, or else from one that goes on as it was.
bool TrBdf2::take_first_stage(std::span<Shift> shifts) {
    for (const Unknowns::Part& part : unknowns_.parts) {
        part.solid->find_forces(part.of(unknowns_.position), part.of(free_));
        const double drag = seconds_ * part.solid->options().damping;
        parallel_for(part.count, collision::node_grain, [&](std::size_t index) {
            const std::size_t node = part.first + index;
            Vec3& position = unknowns_.position[node];
            const Vec3& velocity = unknowns_.velocity[node];
            const Vec3 in_flight =
                (velocity * (1 - drag) +
                 unknowns_.acceleration_of(node, interval_.step.gravity) * (2 * seconds_)) /
                (1 + drag);
            const Vec3 pushed = free_[node] * (unknowns_.inverse_mass[node] * seconds_ / (1 + drag));
            start_[node] = position;
            free_[node] = position + (velocity + in_flight + pushed) * seconds_;
            position += (velocity + (is_held_ ? velocity : in_flight)) * seconds_;
        });
    }
    constexpr double left = 1 - 2 * stage_share;
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        unknowns_.set_body(body, (*unknowns_.bodies)[body].moved_short_of(substep_, left), free_);
    for (std::size_t index = 0, node = unknowns_.first_sheet_node(); node < free_.size(); ++index, ++node)
        free_[node] =
            mix(shifts[unknowns_.sheet_shifts[index]].by.as<double>(), unknowns_.position[node], left);
    for (Link& link : links_.all()) link.impulse *= 2 * square(stage_share);
    if (!solve_stage(substep_ + 2 * stage_share, 2 * square(seconds_))) return false;

    links_.push_bodies(2 * carried, carried / stage_share);
    for (std::size_t index = 0, node = unknowns_.first_sheet_node(); node < free_.size(); ++index, ++node)
        shifts[unknowns_.sheet_shifts[index]].by +=
            ((unknowns_.position[node] - free_[node]) * carried).as<float>();
    was_loaded_ = links_.hold_anything();
    first_impulses_.clear();
    for (Link& link : links_.all()) {
        first_impulses_.push_back(link.impulse *= 0.5);
        if (!link.is_tie) link.anchor += (link.way - link.anchor) * carried;
    }
    return true;
}

bool TrBdf2::take_second_stage(std::span<Shift> shifts) {
    for (const Unknowns::Part& part : unknowns_.parts) {
        const double drag = seconds_ * part.solid->options().damping;
        parallel_for(part.count, collision::node_grain, [&](std::size_t index) {
            const std::size_t node = part.first + index;
            Vec3 &position = unknowns_.position[node], &velocity = unknowns_.velocity[node];
            const Vec3 moved = position - start_[node], gain = moved / seconds_ - velocity * 2;
            first_gain_[node] = gain / 2;
            start_[node] += moved * carried;
            velocity += gain * carried;
            free_[node] = start_[node] +
                          (velocity + unknowns_.acceleration_of(node, interval_.step.gravity) * seconds_) *
                              (seconds_ / (1 + drag));
            position = is_held_ ? start_[node] + (velocity + first_gain_[node]) * seconds_ : free_[node];
        });
    }
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        unknowns_.set_body(body, (*unknowns_.bodies)[body].moved, free_);
    for (std::size_t index = 0, node = unknowns_.first_sheet_node(); node < free_.size(); ++index, ++node)
        free_[node] = shifts[unknowns_.sheet_shifts[index]].by.as<double>();
    if (!solve_stage(substep_ + 1, square(seconds_))) return false;

    parallel_for(unknowns_.node_count(), collision::node_grain, [&](std::size_t node) {
        const Vec3 velocity = (unknowns_.position[node] - start_[node]) / seconds_;
        error_[node] = velocity - std::exchange(unknowns_.velocity[node], velocity) - first_gain_[node];
    });
    for (const Unknowns::LedNode& led : unknowns_.led) error_[led.node] = {};
    links_.push_bodies(1, 1 / stage_share);
    for (std::size_t index = 0, node = unknowns_.first_sheet_node(); node < free_.size(); ++index, ++node)
        shifts[unknowns_.sheet_shifts[index]].by = unknowns_.position[node].as<float>();
    links_.end_substep(interval_.substep, square(seconds_));
    return true;
}

/// J. A vibration that is far too quick for the substep would seem to need a shorter one. So an error above
/// `enough` is passed through the stage's own matrix, which leaves little of such a vibration (Hosea and
/// Shampine 1996).
double TrBdf2::error_of(const Unknowns::Part& part, bool is_held, double enough) {
    const std::span<Vec3> error = part.of(error_), filtered = part.of(first_gain_);
    const double plain = part.energy_of(error, is_held);
    if (plain <= enough) return plain;
    const Vec3 mean = is_held ? Vec3{} : part.mean_of(error);
    for (std::size_t node = 0; node < part.count; ++node)
        error[node] = (error[node] - mean) * part.solid->nodes().mass[node];
    Preconditioner& preconditioner = part.solid->memory().preconditioner;
    preconditioner.turn_to(part.of(unknowns_.position), part.solid->nodes().mass);
    return preconditioner.solve(*part.solid, error, filtered)
               ? min(plain, sparse::inner_product(error, filtered) / 2)
               : plain;
}

/// J. A stiff solid that turns by φ in a substep loses about φ⁴ of its energy, which is far more than its
/// velocities show.
double TrBdf2::error_of_turning(const Unknowns::Part& part) const {
    constexpr double error_over_loss = 8;  // as for a vibration
    const Mat3 turn = best_turn(part.of(start_), part.of(unknowns_.position), part.solid->nodes().mass);
    const double squared_angle = (3 - trace(turn)) / square(stage_share);
    return error_over_loss * square(squared_angle) * part.energy_of(part.of(unknowns_.velocity), false);
}

void TrBdf2::measure(Outcome& outcome, double enough) {
    // The flight of a solid that nothing holds is as good as exact, though damping bends it.
    const bool is_held = !unknowns_.led.empty() || was_loaded_ || links_.hold_anything();
    outcome.error = 0;
    for (const Unknowns::Part& part : unknowns_.parts)
        outcome.error += error_of(part, is_held, enough) + error_of_turning(part);
    if (links_.is_empty()) return;
    std::vector<Vec3> jolts(unknowns_.position.size());
    for (std::size_t index = 0; index < first_impulses_.size(); ++index) {
        const Link& link = links_.all()[index];
        if (!link.has_sheet && !link.is_tie)
            links_.spread(link, (link.impulse - first_impulses_[index]) / seconds_, jolts);
    }
    for (const Unknowns::Part& part : unknowns_.parts) {
        Vec3 sum;
        for (const Vec3& jolt : part.of(jolts)) sum += jolt;
        outcome.jolt = max(outcome.jolt, length(sum) / part.mass);
    }
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        outcome.jolt = max(outcome.jolt,
                           length(jolts[unknowns_.center_of(body)]) * (*unknowns_.bodies)[body].inverse_mass);
}

TrBdf2::Outcome TrBdf2::take_substep(int substep, const Interval& interval, std::span<Shift> shifts,
                                     const Allowance& allowed, double firmness) {
    firmness_ = firmness;
    newton_steps_ = 0;
    interval_ = interval;
    substep_ = substep;
    seconds_ = stage_share * interval.substep;
    tolerance_ = 2 * allowed.of_newton * square(seconds_);

    Outcome outcome;
    prepare();
    outcome.is_solved = take_first_stage(shifts) && take_second_stage(shifts);
    outcome.solves = newton_.take_solves();
    outcome.newton_steps = newton_steps_;
    if (outcome.is_solved) measure(outcome, allowed.of_substep);
    // Outside, the links' impulses are those of a whole substep.
    for (Link& link : links_.all()) link.impulse *= 1 / square(stage_share);
    for (const Unknowns::Part& part : unknowns_.parts) {
        Preconditioner& preconditioner = part.solid->memory().preconditioner;
        outcome.is_solved ? preconditioner.count_solves(outcome.solves) : preconditioner.discard();
    }
    return outcome;
}

}  // namespace sim::coupling
