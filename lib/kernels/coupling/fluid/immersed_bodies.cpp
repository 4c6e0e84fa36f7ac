#include "kernels/coupling/fluid/immersed_bodies.hpp"

#include <algorithm>

#include "kernels/collision/pair_finder.hpp"
#include "kernels/geometry/mesh/topology.hpp"

namespace sim::coupling {
namespace {

/// A trial moves a body by about this share of its size, which no joint's limit should notice.
constexpr double trial_share = 1e-3;
/// Of a free body's: what a joint holds is still taken to yield so much, which keeps its mass finite.
constexpr double least_restrained_mobility = 1e-5;

bool is_nothing(const Wrench& wrench) { return wrench.linear == Vec3{} && wrench.angular == Vec3{}; }

std::vector<std::uint32_t> bodies_near(const BodySolver& solver, const Step& step, const Bounds& region) {
    std::vector<Bounds> ranges;
    for (std::size_t index = 0; index < solver.body_count(); ++index) {
        const auto [bounds, speed] = sweep_of(solver, index, step);
        ranges.push_back(bounds.grown(speed * step.duration));
    }
    const auto is_near = [&](const Bounds& range) { return range.overlaps(region); };
    if (std::ranges::none_of(ranges, is_near)) return {};
    DisjointSets sets(ranges.size());
    collision::PairFinder broad_phase;
    for (const auto [one, other] : broad_phase.update(ranges, ranges.size())) sets.join(one, other);
    for (const auto [one, other] : solver.joined_pairs()) sets.join(one, other);
    std::vector<std::uint8_t> is_wanted(ranges.size());
    for (std::uint32_t index = 0; index < ranges.size(); ++index) {
        if (is_near(ranges[index])) is_wanted[sets.find(index)] = 1;
    }
    std::vector<std::uint32_t> indices;
    for (std::uint32_t index = 0; index < ranges.size(); ++index) {
        if (is_wanted[sets.find(index)] != 0 && !solver.is_away(index)) indices.push_back(index);
    }
    return indices;
}

}  // namespace

ImmersedBodies::ImmersedBodies(BodySolver* solver, std::span<const Collider> colliders, const Step& step,
                               const Bounds& region, std::vector<Wrench>& last_loads)
    : solver_(solver), step_(step) {
    if (solver == nullptr) return;
    last_loads.resize(solver->body_count());
    last_loads_ = last_loads;
    indices_ = bodies_near(*solver, step, region);
    if (indices_.empty()) return;
    std::vector<Tie> ties;
    for (const std::uint8_t has_joint : solver->jointed())
        ties.push_back(has_joint != 0 ? Tie::to_world : Tie::none);
    for (const auto [one, other] : solver->joined_pairs()) ties[one] = ties[other] = Tie::to_body;
    copy_ = solver->detach(indices_, colliders, step);
    for (std::size_t place = 0; place < count(); ++place) {
        bodies_.push_back(solver->body(indices_[place]));
        ties_.push_back(ties[indices_[place]]);
        from_deformables_.push_back(copy_->last_load(place));
    }
    loads_.resize(count());
    restraints_.resize(count());
    impulses_.resize(count());
    their_integrals_.resize(count());
}

void ImmersedBodies::advance() {
    const Step interval{seconds_, step_.gravity, step_.index, step_.time_at(elapsed_ / step_.duration),
                        step_.time_at((elapsed_ + seconds_) / step_.duration)};
    copy_->advance(interval, elapsed_, loads_, {}, {});
}

Twist ImmersedBodies::velocity_of(std::size_t place) const {
    const BodyMotion motion = copy_->motion(place);
    return {motion.velocity, motion.angular_velocity};
}

void ImmersedBodies::predict(double elapsed, double seconds, std::span<Twist> velocities) {
    if (count() == 0) return;
    elapsed_ = elapsed;
    seconds_ = seconds;
    copy_->mark();
    at_start_.clear();
    for (std::size_t place = 0; place < count(); ++place) {
        at_start_.push_back(copy_->motion(place));
        loads_[place] = {.steady = from_deformables_[place]};
        loads_[place].steady += last_loads_[indices_[place]];
    }
    advance();
    for (std::size_t place = 0; place < count(); ++place) velocities[place] = velocity_of(place);
    for (std::size_t place = 0; place < count(); ++place) {
        find_restraint(place, velocities[place]);
        velocities[place] = velocities[place] -
                            restraints_[place].mobility.times<Twist>(last_loads_[indices_[place]] * seconds);
    }
}

void ImmersedBodies::find_restraint(std::size_t place, const Twist& predicted) {
    const Body& body = bodies_[place];
    const Mat3 inertia = in_world_axes(body.inertia, at_start_[place].pose.rotation);
    if (ties_[place] != Tie::to_world) {
        restraints_[place] = {{Mat3::identity() * (1 / body.mass), inverse(inertia)},
                              {Mat3::identity() * body.mass, inertia}};
        return;
    }
    const Wrench steady = loads_[place].steady;
    const double energy = body.mass * square(trial_share * body.size / seconds_) / 2;
    restraints_[place] =
        measure_restraint(body.mass, inertia, energy, least_restrained_mobility, [&](const Wrench& impulse) {
            copy_->rewind();
            loads_[place].steady += impulse / seconds_;
            advance();
            loads_[place].steady = steady;
            return velocity_of(place) - predicted;
        });
}

// The fluid moves at the velocity with which it ends a substep. A body that gained its velocity only by and
// by would lag it, and that feeds any bobbing. So what a free body would gain is a kick at the start, as far
// as this one does gain it: one that rests on a floor must not hop, and one that is hardly wet falls as in
// air.
Wrench ImmersedBodies::kick_of(std::size_t place, const Wrench& impulse, const Twist& velocity) const {
    const Body& body = bodies_[place];
    const BodyMotion& start = at_start_[place];
    const auto part_along = [](const Vec3& gained, const Vec3& free) {
        return free == Vec3{} ? free : free * clamp(dot(gained, free) / squared_length(free), 0.0, 1.0);
    };
    const Vec3 weight = step_.gravity * (body.mass * seconds_);
    const double wetness =
        length(weight) > 2 * length(impulse.linear) ? 2 * length(impulse.linear) / length(weight) : 1;
    return {part_along((velocity.linear - start.velocity) * body.mass, impulse.linear + weight) * wetness,
            part_along(in_world_axes(body.inertia, start.pose.rotation) *
                           (velocity.angular - start.angular_velocity),
                       impulse.angular)};
}

void ImmersedBodies::correct(std::span<const Wrench> impulses, std::span<const Twist> velocities) {
    bool is_changed = false;
    for (std::size_t place = 0; place < count(); ++place) {
        Wrench& last = last_loads_[indices_[place]];
        is_changed = is_changed || !is_nothing(impulses[place]) || !is_nothing(last);
        last = impulses[place] / seconds_;
        const Wrench kick = is_nothing(last) ? Wrench{} : kick_of(place, impulses[place], velocities[place]);
        Wrench steady = last;
        steady += kick / -seconds_;
        their_integrals_[place] += impulses_[place] * seconds_;
        their_integrals_[place] += kick * seconds_;
        their_integrals_[place] += steady * (square(seconds_) / 2);
        impulses_[place] += impulses[place];
        loads_[place] = {kick, steady += from_deformables_[place]};
    }
    if (!is_changed) return;
    copy_->rewind();
    advance();
}

// A kick K and a steady load S give a free body the momentum K + S T, and move it by (K T + S T² / 2) / mass.
void ImmersedBodies::lay_loads() {
    for (std::size_t place = 0; place < count(); ++place) {
        if (is_nothing(impulses_[place])) continue;
        Load load{their_integrals_[place] * (2 / step_.duration), impulses_[place] / step_.duration};
        load.kick += impulses_[place] * -1;
        load.steady += load.kick / -step_.duration;
        solver_->lay_load(indices_[place], load);
    }
}

}  // namespace sim::coupling
