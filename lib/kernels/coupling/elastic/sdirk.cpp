// With γ = 1 − 1/√2, a substep of length h is two steps of backward Euler of length γ h. The second starts
// from where the first's velocity and acceleration lead in (1 − γ) h.
#include "kernels/coupling/elastic/sdirk.hpp"

#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

constexpr double stage_share = 1 - std::numbers::sqrt2 / 2;  // γ
constexpr double carried =
    (1 - stage_share) / stage_share;  // of the first stage's change, into the second's start

/// Newton's error in energy may be this share of the substep's. That one is an estimate for a rule of first
/// order, and far above the truth.
constexpr double newton_share = 1e-4;

}  // namespace

void Sdirk::prepare() {
    is_held_ = !unknowns_.led.empty() || links_.hold_anything();
    const std::size_t count = unknowns_.position.size();
    free_.resize(count);
    mass_.resize(count);
    for (std::vector<Vec3>* values : {&base_, &first_gain_, &error_}) values->resize(unknowns_.node_count());
    // A sheet takes each correction for an impulse at the substep's start, which moves it 1/γ times as far as
    // one in a stage.
    for (std::size_t node = 0; node < count; ++node) {
        const double inverse = unknowns_.inverse_mass[node];
        mass_[node] = inverse > 0 ? (node < unknowns_.first_sheet_node() ? 1 : stage_share) / inverse : 0;
    }
    for (const Unknowns::Part& part : unknowns_.parts) {
        const double drag = 1 + seconds_ * part.solid->options().damping;
        for (double& mass : part.of(mass_)) mass *= drag;
        part.solid->memory().preconditioner.prepare(*part.solid, part.of(unknowns_.position), square(seconds_) / drag);
    }
}

/// The stage starts from `position` and `velocity`, and a solid that is held is first taken to end it at the velocity `guess`.
void Sdirk::set_node(const Unknowns::Part& part, std::size_t node, const Vec3& position, const Vec3& velocity,
                     const Vec3& guess) {
    base_[node] = position;
    free_[node] = position + (velocity + interval_.step.gravity * seconds_) *
                                 (seconds_ / (1 + seconds_ * part.solid->options().damping));
    unknowns_.position[node] = is_held_ ? position + guess * seconds_ : free_[node];
}

bool Sdirk::solve_stage(double substeps, double lead) {
    std::copy(free_.begin() + unknowns_.node_count(), free_.end(),
              unknowns_.position.begin() + unknowns_.node_count());
    const double share = (interval_.end - interval_.start) / interval_.substeps;
    for (const auto& [node, tether] : unknowns_.led)
        unknowns_.position[node] =
            tether->at(interval_.share_after(substeps)) + tether->bend * (lead * square(share));
    links_.aim(substeps, lead, unknowns_.position);
    return newton_.solve({free_, mass_, square(seconds_), tolerance_});
}

// What goes along a parabola is where this rule would have it: ahead of the parabola by γ² of its bend.
bool Sdirk::take_first_stage(std::span<Shift> shifts) {
    for (const Unknowns::Part& part : unknowns_.parts) {
        parallel_for(part.count, collision::node_grain, [&](std::size_t index) {
            const std::size_t node = part.first + index;
            const Vec3 position = unknowns_.position[node], &velocity = unknowns_.velocity[node];
            set_node(part, node, position, velocity, velocity);
        });
    }
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body) {
        const BodyPath& path = (*unknowns_.bodies)[body];
        const Twist bend = path.bend - path.expected_stride * 0.5;
        unknowns_.set_body(body,
                           path.moved - path.stride_after(substep_ + 1) * (1 - stage_share) +
                               bend * (square(1 - stage_share) + square(stage_share)),
                           free_);
    }
    for (std::size_t index = 0, node = unknowns_.first_sheet_node(); node < free_.size(); ++index, ++node)
        free_[node] =
            mix(unknowns_.position[node], shifts[unknowns_.sheet_shifts[index]].by.as<double>(), stage_share);
    if (!solve_stage(substep_ + stage_share, square(stage_share))) return false;

    links_.push_bodies(2 * carried, carried / stage_share);
    for (std::size_t index = 0, node = unknowns_.first_sheet_node(); node < free_.size(); ++index, ++node)
        shifts[unknowns_.sheet_shifts[index]].by +=
            ((unknowns_.position[node] - free_[node]) * carried).as<float>();
    first_impulses_.clear();
    for (Link& link : links_.all()) {
        first_impulses_.push_back(link.impulse);
        if (!link.is_tie) link.anchor += (link.way - link.anchor) * carried;
    }
    return true;
}

bool Sdirk::take_second_stage(std::span<Shift> shifts) {
    for (const Unknowns::Part& part : unknowns_.parts) {
        parallel_for(part.count, collision::node_grain, [&](std::size_t index) {
            const std::size_t node = part.first + index;
            const Vec3 moved = unknowns_.position[node] - base_[node],
                       gain = moved / seconds_ - unknowns_.velocity[node];
            first_gain_[node] = gain;
            unknowns_.velocity[node] += gain * carried;
            set_node(part, node, base_[node] + moved * carried, unknowns_.velocity[node],
                     unknowns_.velocity[node] + gain);
        });
    }
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body)
        unknowns_.set_body(body, (*unknowns_.bodies)[body].moved, free_);
    for (std::size_t index = 0, node = unknowns_.first_sheet_node(); node < free_.size(); ++index, ++node)
        free_[node] = shifts[unknowns_.sheet_shifts[index]].by.as<double>();
    if (!solve_stage(substep_ + 1, 0)) return false;

    parallel_for(unknowns_.node_count(), collision::node_grain, [&](std::size_t node) {
        const Vec3 velocity = (unknowns_.position[node] - base_[node]) / seconds_;
        error_[node] = velocity - std::exchange(unknowns_.velocity[node], velocity) - first_gain_[node];
    });
    for (const Unknowns::LedNode& led : unknowns_.led) error_[led.node] = {};
    links_.push_bodies(1, 1 / stage_share);
    for (std::size_t index = 0, node = unknowns_.first_sheet_node(); node < free_.size(); ++index, ++node)
        shifts[unknowns_.sheet_shifts[index]].by = unknowns_.position[node].as<float>();
    links_.let_slip();
    return true;
}

void Sdirk::measure(Outcome& outcome) const {
    outcome.error = 0;
    // The flight of a solid that nothing holds is as good as exact, though damping bends it.
    const bool is_held = !unknowns_.led.empty() || links_.hold_anything();
    for (const Unknowns::Part& part : unknowns_.parts) outcome.error += part.energy_of(part.of(error_), is_held);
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
    for (std::size_t body = 0; body < unknowns_.bodies->count(); ++body) {
        const double jolt = length(jolts[unknowns_.center_of(body)]),
                     inverse_mass = (*unknowns_.bodies)[body].inverse_mass;
        outcome.jolt = max(outcome.jolt, jolt * inverse_mass);
        outcome.error += square(jolt) * inverse_mass / 2;
    }
}

Sdirk::Outcome Sdirk::take_substep(int substep, const Interval& interval, std::span<Shift> shifts,
                                   double allowed_error) {
    interval_ = interval;
    substep_ = substep;
    seconds_ = stage_share * interval.substep;
    tolerance_ = 2 * newton_share * allowed_error * square(seconds_);
    // Outside, the links' impulses are those of a whole substep.
    for (Link& link : links_.all()) link.impulse *= square(stage_share);
    Outcome outcome;
    prepare();
    outcome.is_solved = take_first_stage(shifts) && take_second_stage(shifts);
    outcome.solves = newton_.take_solves();
    if (outcome.is_solved) measure(outcome);
    for (Link& link : links_.all()) link.impulse *= 1 / square(stage_share);
    for (const Unknowns::Part& part : unknowns_.parts) {
        Preconditioner& preconditioner = part.solid->memory().preconditioner;
        outcome.is_solved ? preconditioner.count_solves(outcome.solves) : preconditioner.discard();
    }
    return outcome;
}

}  // namespace sim::coupling
