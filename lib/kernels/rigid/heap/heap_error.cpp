#include "kernels/rigid/heap/heap_error.hpp"

#include <algorithm>

#include "kernels/rigid/heap/islands.hpp"

namespace sim::rigid {
namespace {

/// An overlap may be this share of the size. Thousands of bodies are allowed more, for there is always one
/// somewhere that has just been hit.
constexpr double allowed_overlap = 0.03, allowed_overlap_when_large = 0.08;
/// An overlap that comes of a missed contact may be this share of the size, since the next step undoes it.
constexpr double allowed_miss = 0.25;
/// Bodies that start in each other may press this much deeper somewhere as they part.
constexpr double untangling_allowance = 3;
/// A joint's error counts this many times.
constexpr double joint_error_weight = 4;
/// A step may make the first share of the kinetic energy, and the second of that which would lift each body
/// by its size. Springs give back some of the latter.
constexpr double allowed_gain = 5e-3, allowed_lift = 2e-3;

/// A giant has this many times the lightest body's mass. Those that are stopped count from this share of the
/// heap's.
constexpr double giant_ratio = 40, giant_share = 0.125;
/// It is brought up short if it loses this share of its energy, and to more than so many times its weight.
constexpr double short_stop_share = 0.2, short_stop_load = 2;

/// No step leaves a joint open by this share of the size, so one that is began that way.
constexpr double open_from_the_start = 0.5;
/// A gain of energy under this many tolerances decides nothing, so the springs' energy is then not summed.
constexpr double notable_gain = 0.1;

/// How far a joint is open, as a share of its first body's size.
double joint_error_share(const Joint& joint, const Bodies& model, const BodyState& state) {
    return joint_error_weight * read_joint(joint, model, state).separation / model[joint.bodies[0]].size;
}

}  // namespace

void HeapError::note(std::uint32_t body, double share_of_size) {
    if (share_of_size < deepest_) return;
    deepest_ = static_cast<float>(share_of_size);
    worst_body_ = body;
}

void HeapError::add_body(std::uint32_t body, const BodyKind& kind, const BodyAccount& account,
                         const Neighborhood& neighborhood, const Step& step) {
    note(body, account.sunk / kind.size);
    missed_ = max(missed_, account.missed / static_cast<float>(kind.size));
    gained_ += account.gained;
    fallen_ += account.fallen;
    kinetic_ += account.kinetic;
    moment_ += static_cast<float>(kind.mass * kind.size);
    mass_ += static_cast<float>(kind.mass);
    if (kind.mass < giant_ratio * neighborhood.lightest) return;
    const double lost = account.fallen - account.gained, speed = sqrt(2 * account.kinetic / kind.mass);
    const double fall = length(step.gravity) * step.duration;
    if (speed > fall &&
        lost > max(short_stop_share * account.kinetic, short_stop_load * kind.mass * fall * speed))
        stopped_mass_ += static_cast<float>(kind.mass);
}

void measure_heap_errors(const Model& model, const StepStart& start, const BodyState& end,
                         std::span<const BodyAccount> accounts, std::span<const Neighborhood> neighborhoods,
                         std::span<const std::uint32_t> index_of, std::span<HeapError> errors) {
    const auto index = [&](std::uint32_t body) { return index_of.empty() ? 0 : index_of[body]; };
    for (std::uint32_t body = 0; body < accounts.size(); ++body) {
        HeapError& error = errors[index(body)];
        const BodyKind& kind = model.bodies[body];
        error.add_body(body, kind, accounts[body], neighborhoods[index(body)], start.step);
        if (start.history.activity[body].is_tangled != 0)
            error.excuse(start.state.penetration[body] / kind.size);
    }
    for (std::uint32_t body = 0; body < start.drive.loads.size(); ++body)
        errors[index(body)].pressing_ +=
            static_cast<float>(length(start.drive.loads[body].linear) * model.bodies[body].size);
    for (const Joint& joint : model.joints) {
        HeapError& error = errors[index(joint.bodies[0])];
        error.note(joint.bodies[0], joint_error_share(joint, model.bodies, end));
        if (const double first = joint_error_share(joint, model.bodies, start.state);
            first > open_from_the_start)
            error.excuse(first);
    }

    // A contact that was squeezed as the step began is a spring, with energy to give back.
    if (std::ranges::none_of(
            errors, [&](const HeapError& error) { return error.energy_error(start.step) > notable_gain; }))
        return;
    const ContactCache& before = start.history.contacts;
    for (std::size_t contact = 0; contact < before.keys.size(); ++contact) {
        const PersistentManifold& manifold = before.manifolds[contact];
        float& gained = errors[index(before.keys[contact].pair.a)].gained_;
        for (std::size_t point = 0; point < most_points; ++point)
            gained += manifold.forces[point] * min(manifold.points[point].separation, 0.0F);
    }
}

bool HeapError::has_stopped_giants(const Neighborhood& neighborhood) const {
    return neighborhood.bodies <= largest_direct_heap && stopped_mass_ > giant_share * mass_;
}

double HeapError::energy_error(const Step& step) const {
    const double made = gained_ - max(fallen_, 0.0F);
    if (!(made > 0)) return 0;
    return made / (allowed_gain * kinetic_ + allowed_lift * moment_ * length(step.gravity) +
                   allowed_lift * pressing_);
}

double HeapError::size(const Neighborhood& neighborhood, const Step& step) const {
    const double allowed = neighborhood.bodies > large_island ? allowed_overlap_when_large : allowed_overlap;
    const double made = neighborhood.is_driven || excused_ > allowed ? 0 : energy_error(step);
    return max(max(deepest_ / (allowed + untangling_allowance * excused_), missed_ / allowed_miss), made);
}

}  // namespace sim::rigid
