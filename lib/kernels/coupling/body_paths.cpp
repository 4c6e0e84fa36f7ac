#include "kernels/coupling/body_paths.hpp"

#include <algorithm>
#include <cassert>

namespace sim::coupling {
namespace {

/// rad. Of a body that turns farther than this in an interval, the two poses do not tell how far.
constexpr double most_legible_turn = 1;
/// rad that contacts may turn a body from its predicted path. Their lever arms follow too late for more, and
/// a very light body between taut nodes would then shake itself loose.
constexpr double most_unforeseen_turn = 0.02;

/// Masses are revised for an error above this, of bodies that show less than this share of their mobility.
/// Below that error a load that builds up stays within the thickness, and the second try is not worth its
/// time.
constexpr double error_worth_revising = 0.2, mobility_worth_revising = 0.5;
/// A body that does not yield at all is taken to have this share of its mobility.
constexpr double least_mobility = 1e-3;

/// A restraint is measured if the body has missed its velocity by this share of what it was to gain by the
/// change of its load, unless that is within the second share of the load. The trials are at least the third.
constexpr double restraint_error = 0.05, steady_share = 1e-5, trial_share = 0.01;
/// A restraint lets at least this share through, which keeps a light body's mass within the digits.
constexpr double least_restrained = 1e-6;
/// What was expected of it counts as at least this share of a free body's gain.
constexpr double least_missed = 1e-3;

/// m that the motion takes any point of the body, at most.
double largest_shift(const Twist& motion, const Body& body) {
    const Bounds& box = body.solid->bounds();
    const double reach = length(max(abs(box.low - body.center), abs(box.high - body.center)));
    return length(motion.linear) + length(motion.angular) * reach;
}

Twist velocity_of(const BodyMotion& motion) { return {motion.velocity, motion.angular_velocity}; }

/// The part of a motion that no velocity between those at its start and its end accounts for.
Vec3 jump_in(const Vec3& motion, const Vec3& at_start, const Vec3& at_end, double duration) {
    const Vec3 excess = motion - (at_start + at_end) * (duration / 2);
    return normalized(excess) * max(0.0, length(excess) - distance(at_start, at_end) * duration / 2);
}

/// The share of the predictor's load that accelerates the body, and is not borne by its weight or contacts.
double accelerating_share(const Wrench& load, const BodyPath& path) {
    const auto work = [&](const Twist& motion) {
        return dot(load.linear, motion.linear) + dot(load.angular, motion.angular);
    };
    const double if_free = work(path.expected_stride);
    return if_free > 0 ? clamp(2 * work(path.bend) / if_free, 0.0, 1.0) : 0;
}

}  // namespace

BodyPaths::BodyPaths(BodySolver* solver, std::span<const std::uint32_t> indices,
                     std::span<const std::uint8_t> jointed, std::span<const Collider> colliders,
                     const Step& step)
    : solver_(solver),
      indices_(indices),
      jointed_(jointed),
      at_mark_(indices.size()),
      loads_(indices.size()),
      paths_(indices.size()),
      restraints_(indices.size()) {
    if (indices.empty()) return;
    detached_ = solver->detach(indices, colliders, step);
    for (const std::uint32_t index : indices)
        inverse_inertias_.push_back(inverse(bodies_.emplace_back(solver->body(index)).inertia));
}

std::uint32_t BodyPaths::place_of(std::uint32_t index) const {
    const auto found = std::ranges::lower_bound(indices_, index);
    assert(found != indices_.end() && *found == index);
    return static_cast<std::uint32_t>(found - indices_.begin());
}

Collider BodyPaths::solid(std::size_t place) const {
    return moving_solid(bodies_[place], detached_->motion(place));
}

void BodyPaths::set_mobility(std::size_t place, double mobility) {
    const Pose& pose = at_mark_[place].pose;
    paths_[place] = {pose.to_world(bodies_[place].center), mobility / bodies_[place].mass,
                     in_world_axes(inverse_inertias_[place], pose.rotation) * mobility, mobility};
}

void BodyPaths::mark() {
    if (detached_) detached_->mark();
    masses_ = Masses::free;
    has_measured_ = false;
    for (std::size_t place = 0; place < count(); ++place) {
        at_mark_[place] = detached_->motion(place);
        set_mobility(place, 1);
    }
}

void BodyPaths::rewind() {
    if (detached_) detached_->rewind();
    for (BodyPath& path : paths_)
        path = {path.center, path.inverse_mass, path.inverse_inertia, path.mobility};
}

void BodyPaths::advance() {
    const Step& step = interval_.step;
    const Step part{interval_.duration(), step.gravity, step.index, step.time_at(interval_.start),
                    step.time_at(interval_.end)};
    detached_->advance(part, interval_.start * step.duration, loads_, contacts_, impulses_);
}

Twist BodyPaths::motion_so_far(std::size_t place, double duration) const {
    const BodyMotion &start = at_mark_[place], now = detached_->motion(place);
    const Vec3 mean_turn = (start.angular_velocity + now.angular_velocity) * (duration / 2);
    return {now.pose.to_world(bodies_[place].center) - paths_[place].center,
            length(mean_turn) > most_legible_turn
                ? mean_turn
                : to_rotation_vector(now.pose.rotation * inverse(start.pose.rotation))};
}

void BodyPaths::predict(const Interval& interval, std::span<const GivenContact> contacts,
                        std::span<Vec3> impulses) {
    interval_ = interval;
    contacts_ = contacts;
    impulses_ = impulses;
    if (!detached_) return;
    for (std::size_t place = 0; place < count(); ++place)
        loads_[place] = {.steady =
                             paths_[place].tolerance < infinity ? detached_->last_load(place) : Wrench{}};
    advance();

    // The parabola ends at the predicted place and velocity, which are what the nodes start from in the next
    // interval.
    const double substeps = interval.substeps;
    for (std::size_t place = 0; place < count(); ++place) {
        BodyPath& path = paths_[place];
        const Twist motion = motion_so_far(place, interval.duration()),
                    at_end = velocity_of(detached_->motion(place));
        const Twist at_start = velocity_of(at_mark_[place]);
        path.jump = {jump_in(motion.linear, at_start.linear, at_end.linear, interval.duration()),
                     jump_in(motion.angular, at_start.angular, at_end.angular, interval.duration())};
        if (largest_shift(path.jump, bodies_[place]) < min(path.tolerance, bodies_[place].size) / 4)
            path.jump = {};
        const Twist mean_stride = (motion - path.jump) * (1 / substeps),
                    last_stride = at_end * interval.substep;
        path.slope = mean_stride * 2 - last_stride;
        path.bend = (last_stride - mean_stride) * (1 / substeps);
        path.restraint = restraints_[place] ? &*restraints_[place] : nullptr;
        const Wrench& load = loads_[place].steady;
        path.expected_stride = path.response_to(load) * square(interval.substep);
        path.lead = path.expected_stride * ((path.meets_elastic ? 1 : accelerating_share(load, path)) / 2);
    }
}

void BodyPaths::begin_substep(int substep) {
    const double substeps = substep + 1;
    for (BodyPath& path : paths_) {
        path.moved_before = path.moved;
        path.stride_before = path.stride_after(substep);
        path.stride = path.stride - path.expected_stride;
        path.offset = path.offset + path.stride + path.lead;
        path.moved = path.predicted_after(substeps) + path.offset;
    }
}

// Let the contacts have given the impulse J in the time H, and have moved a body of mass m by d from the path
// that it has under the force F. A kick K and a steady force G do the same if K + G H = J and K H + (G − F)
// H² / 2 = m d. So K = 2 m d / H − (J − F H), which vanishes when the load is steady. Torques follow
// likewise.
double BodyPaths::correct() {
    const double duration = interval_.duration();
    bool differs = false;
    for (std::size_t place = 0; place < count(); ++place) {
        const BodyPath& path = paths_[place];
        Load& load = loads_[place];
        const Wrench impulse{path.impulse.linear / interval_.substep,
                             path.impulse.angular / interval_.substep};
        if (path.tolerance == infinity) continue;
        const Mat3 inertia = in_world_axes(bodies_[place].inertia, at_mark_[place].pose.rotation);
        const Twist twice_drift = path.offset * (2 / (duration * path.mobility));
        load.kick = {
            twice_drift.linear * bodies_[place].mass - impulse.linear + load.steady.linear * duration,
            inertia * twice_drift.angular - impulse.angular + load.steady.angular * duration};
        differs = differs || path.offset.linear != Vec3{} || path.offset.angular != Vec3{};
        load.steady = {(impulse.linear - load.kick.linear) / duration,
                       (impulse.angular - load.kick.angular) / duration};
    }
    if (differs) {
        detached_->rewind();
        advance();
    }

    double error = 0;
    for (std::size_t place = 0; place < count(); ++place) {
        BodyPath path = paths_[place];
        if (path.restraint != nullptr && !path.meets_proxy) {
            path.offset = path.restrained(path.offset, {});
            path.stride = path.restrained(path.stride, {});
            path.moved = path.predicted_after(interval_.substeps) + path.offset;
        }
        const Body& body = bodies_[place];
        const Twist motion = motion_so_far(place, duration) - path.jump,
                    at_start = velocity_of(at_mark_[place]);
        // A body that was too far from everything to get contacts must not have been flung there.
        error = max(error, largest_shift(motion - at_start * duration, body) / body.size);
        if (path.tolerance == infinity) continue;
        error = max(error, length(path.offset.angular) / most_unforeseen_turn);
        // An impact in the middle of the interval leaves the parabola by this much.
        const Twist kink =
            (velocity_of(detached_->motion(place)) - at_start - path.stride * (1 / interval_.substep)) *
            (duration / 8);
        error = max(
            error, max(largest_shift(motion - path.moved, body), largest_shift(kink, body)) / path.tolerance);
    }
    return error;
}

double BodyPaths::energy_of(std::size_t place, const Twist& velocity) const {
    const Vec3 spin = rotate(inverse(at_mark_[place].pose.rotation), velocity.angular);
    return (bodies_[place].mass * squared_length(velocity.linear) +
            dot(spin, bodies_[place].inertia * spin)) /
           2;
}

/// The bodies are at the end of the interval, and are left anywhere.
void BodyPaths::measure_restraint(std::size_t place, double energy) {
    const Wrench steady = loads_[place].steady;
    const auto velocity_under = [&](const Wrench& impulse) {
        (loads_[place].steady = steady) += impulse / interval_.duration();
        detached_->rewind();
        advance();
        return velocity_of(detached_->motion(place));
    };
    const Twist usual = velocity_under({});
    restraints_[place] = coupling::measure_restraint(
        bodies_[place].mass, in_world_axes(bodies_[place].inertia, at_mark_[place].pose.rotation), energy,
        least_restrained, [&](const Wrench& impulse) { return velocity_under(impulse) - usual; });
    loads_[place].steady = steady;
}

bool BodyPaths::revise_restraints() {
    if (std::exchange(has_measured_, true)) return false;
    const double rate = 1 / interval_.substep;
    std::vector<std::pair<std::size_t, double>> wrong;
    for (std::size_t place = 0; place < count(); ++place) {
        const BodyPath& path = paths_[place];
        if (!path.strains_rod) continue;
        const Twist predicted = path.predicted_stride_after(interval_.substeps);
        const Twist miss = velocity_of(detached_->motion(place)) -
                           path.restrained(predicted + path.stride, predicted) * rate;
        const double of_change = energy_of(place, path.stride * (rate / path.mobility)),
                     of_load = energy_of(place, path.response_to(path.impulse) * (rate / path.mobility));
        const double expected =
            energy_of(place, path.restrained(path.stride, {}) * rate) + square(least_missed) * of_change;
        if (energy_of(place, miss) > square(restraint_error) * expected &&
            of_change > square(steady_share) * of_load)
            wrong.emplace_back(place, max(of_change, square(trial_share) * of_load));
    }
    for (const auto& [place, energy] : wrong) measure_restraint(place, energy);
    return has_measured_ = !wrong.empty();
}

double BodyPaths::shown_mobility(std::size_t place) const {
    const BodyPath& path = paths_[place];
    const Mat3 inertia = in_world_axes(bodies_[place].inertia, at_mark_[place].pose.rotation);
    const auto along_stride = [&](const Twist& stride) {
        return bodies_[place].mass * dot(stride.linear, path.stride.linear) +
               dot(stride.angular, inertia * path.stride.angular);
    };
    const Twist predicted = path.slope + path.bend * (2.0 * interval_.substeps);
    const double if_free = along_stride(path.stride);
    return if_free > 0
               ? along_stride(velocity_of(detached_->motion(place)) * interval_.substep - predicted) / if_free
               : 1;
}

// One share cannot be right for every direction, and a body that yields more than it is taken to would swing
// ever wider. So the new masses stand only if they lessen the error.
bool BodyPaths::revise_masses(double error) {
    if (masses_ == Masses::on_trial) {
        masses_ = Masses::settled;
        if (error < error_when_free_) return false;
        for (std::size_t place = 0; place < count(); ++place) set_mobility(place, 1);
        return true;
    }
    if (masses_ == Masses::settled || error < error_worth_revising) return false;
    error_when_free_ = error;
    for (std::size_t place = 0; place < count(); ++place) {
        const double shown = shown_mobility(place);
        if (!(shown < mobility_worth_revising) || (paths_[place].strains_rod && !paths_[place].meets_proxy))
            continue;
        set_mobility(place, max(shown, least_mobility));
        masses_ = Masses::on_trial;
    }
    return masses_ == Masses::on_trial;
}

void BodyPaths::hand_back() {
    if (detached_) solver_->hand_back(std::move(detached_));
}

}  // namespace sim::coupling
