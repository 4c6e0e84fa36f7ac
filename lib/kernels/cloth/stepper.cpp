#include "kernels/cloth/stepper.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::cloth {
namespace {

/// m/s. Cloth that is faster has blown up, though its numbers may stay finite for a long time.
constexpr double divergent_speed = 1e5;
/// Fewer particles than this are done before a second thread could help.
constexpr std::size_t least_particles_for_threads = 1500;

/// Of the mean edge: how far cloth may move against cloth in an interval.
constexpr double travel_among_sheets = 1;
/// s. Over longer than this, cloth strays too far from the straight paths on which its contacts are foreseen.
constexpr double longest_foresight = 1.0 / 240;

/// m. A contact's plane stands for a curved surface, so the cloth moves no farther than this in an interval.
double contact_travel(const Cloth& cloth) {
    return max(0.5 * cloth.model().mean_edge, cloth.settings().thickness);
}

/// m/s at which the cloth may be coming at the obstacle.
double closing_speed(const Extent& extent, const Collider& collider) {
    const Bounds bounds = collider.bounds();
    const Bounds near = bounds.shared_with(extent.position);
    const double spin =
        length(collider.angular_velocity) * length(near.is_empty() ? Vec3{} : near.size()) / 2;
    const Vec3 middle = clamp(near.center(), bounds.low, bounds.high);
    return extent.speed_against(collider.rigid_velocity_at(middle)) + spin + collider.deformation_speed();
}

bool is_within(const Extent& extent, const Collider& collider, double reach) {
    const Bounds& box = extent.position;
    return box.grown(reach).overlaps(collider.bounds()) &&
           collider.distance_to(box.center()).distance <= reach + length(box.size()) / 2;
}

std::size_t shift_count(const Cloth& cloth) {
    return cloth.model().particle_count() + cloth.solver().spare_shifts();
}

/// Gives `own` the reaction of its copy, which cloth has pushed through a step.
void take_reaction(const Obstacle& pushed, double duration, Obstacle& own) {
    Reaction& reaction = own.reaction;
    if (pushed.reaction.impulse == reaction.impulse &&
        pushed.reaction.angular_impulse == reaction.angular_impulse)
        return;
    const Pose unpushed = own.collider.after(duration).pose;
    reaction = {
        pushed.reaction.impulse, pushed.reaction.angular_impulse,
        reaction.shift + (pushed.center() - unpushed.to_world(own.center_of_mass)),
        reaction.turn + to_rotation_vector(pushed.collider.pose.rotation * inverse(unpushed.rotation))};
}

}  // namespace

Extent measure_extent(const Cloth& cloth) {
    const Particles& particles = cloth.particles();
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Extent part;
        for (std::size_t particle = begin; particle < end; ++particle) {
            if (!(squared_length(particles.velocity[particle]) < square(divergent_speed))) {
                throw Divergence("the cloth has blown up: a vertex is faster than 100 km/s");
            }
            if (cloth.model().mass[particle] == 0) continue;
            part.position.add(particles.position[particle]);
            part.velocity.add(particles.velocity[particle]);
        }
        return part;
    };
    return parallel_reduce(particles.position.size(), light_grain, Extent{}, of_block,
                           [](Extent all, const Extent& part) {
                               all.position.add(part.position);
                               all.velocity.add(part.velocity);
                               return all;
                           });
}

Scratch::Scratch(Cloth& own) : cloth(own), particle_count(own.model().particle_count()) {
    const Settings& settings = cloth.settings();
    if (settings.wind) wind.emplace(cloth.model(), *settings.wind, settings.seed);
    // A torn balloon has lost its air.
    if (settings.volume_ratio && cloth.model().is_closed)
        volume.emplace(cloth.model(), *settings.volume_ratio);
}

void Stepper::step(std::span<Scratch* const> members, const Step& step, std::span<Obstacle> obstacles) {
    step_ = step;
    members_ = members;
    obstacles_.assign(obstacles.begin(), obstacles.end());
    gather();
    for (Obstacle& obstacle : obstacles_) obstacle.split_into(substeps_, step.duration);
    if (shifts_.size() < least_particles_for_threads) {
        take_intervals();
    } else {
        with_threads_standing_by([&] { take_intervals(); });
    }
    for (std::size_t index = 0; index < obstacles.size(); ++index)
        take_reaction(obstacles_[index], step.duration, obstacles[index]);
}

int Stepper::substeps_for(const Scratch& member) const {
    const Cloth& cloth = member.cloth;
    const int alone = cloth.solver().substeps(), in_contact = cloth.solver().substeps_in_contact();
    if (alone == in_contact || member.volume || members_.size() > 1 || collide(cloth, cloth))
        return in_contact;
    const Extent extent = measure_extent(cloth);
    for (const Obstacle& obstacle : obstacles_) {
        const double speed =
            closing_speed(extent, obstacle.collider) + length(step_.gravity) * step_.duration;
        const double reach = speed * step_.duration + contact_travel(cloth) + cloth.settings().thickness;
        if (is_within(extent, obstacle.collider, reach)) return in_contact;
    }
    if (!member.wind) return alone;
    const double for_wind =
        step_.duration / member.wind->longest_interval(step_.start_time, extent.speed_against({}));
    return static_cast<int>(clamp<double>(std::ceil(for_wind), alone, in_contact));
}

void Stepper::gather() {
    sheets_.clear();
    substeps_ = 1;
    std::size_t shift_total = 0;
    for (Scratch* member : members_) {
        Cloth& cloth = member->cloth;
        member->first_shift = static_cast<std::uint32_t>(shift_total);
        member->pins_at_start = cloth.pins_now();
        substeps_ = max(substeps_, substeps_for(*member));
        shift_total += shift_count(cloth);
        if (members_.size() == 1 && !collide(cloth, cloth)) continue;
        if (!member->trees) member->trees = trees_of(cloth.model());
        sheets_.push_back({&cloth, &*member->trees, member->first_shift});
    }
    shifts_.resize(shift_total);
}

double Stepper::longest_interval_among_sheets() const {
    if (sheets_.empty()) return infinity;
    Bounds velocities;
    double finest = infinity;
    for (const Scratch* member : members_) {
        velocities.add(member->extent.velocity);
        finest = min(finest, member->cloth.model().mean_edge);
    }
    return min(longest_foresight, travel_among_sheets * finest / length(velocities.size()));
}

std::span<Shift> Stepper::shifts_of(const Scratch& member) {
    return std::span(shifts_).subspan(member.first_shift, shift_count(member.cloth));
}

double Stepper::longest_interval(const Scratch& member, double time) const {
    double longest = min(step_.duration, member.cloth.solver().longest_interval());
    if (member.wind)
        longest = min(longest, member.wind->longest_interval(time, member.extent.speed_against({})));
    const double travel = contact_travel(member.cloth), gained = length(step_.gravity) * longest;
    for (const Obstacle& obstacle : obstacles_) {
        const Collider& collider = obstacle.collider;
        if (std::holds_alternative<Plane>(collider.solid->shape().form) &&
            collider.angular_velocity == Vec3{})
            continue;
        const double speed = closing_speed(member.extent, collider) + gained;
        if (speed * longest > travel && is_within(member.extent, collider, speed * longest + travel))
            longest = travel / speed;
    }
    return longest;
}

void Stepper::take_intervals() {
    for (int done = 0; done < substeps_;) {
        double longest = infinity;
        for (Scratch* member : members_) {
            member->extent = measure_extent(member->cloth);
            longest =
                min(longest, longest_interval(*member, step_.time_at(static_cast<double>(done) / substeps_)));
        }
        longest = min(longest, longest_interval_among_sheets());
        // What is left of the step is cut evenly. The tolerance keeps a whole number from being rounded down.
        const int most = max(1, static_cast<int>(longest * substeps_ / step_.duration + 1e-6));
        const int left = substeps_ - done, intervals = (left + most - 1) / most;
        const int substeps = (left + intervals - 1) / intervals;

        for (Scratch* member : members_) begin_interval(*member, done, substeps);
        find_contacts();
        take_substeps();
        done += substeps;
    }
}

void Stepper::begin_interval(Scratch& member, int substeps_before, int substeps) {
    Cloth& cloth = member.cloth;
    cloth.pin_targets(step_, static_cast<double>(substeps_before + substeps) / substeps_,
                      member.pins_at_start, member.pins);
    Interval& interval = member.interval;
    interval = {step_.duration / substeps_, substeps, step_.gravity,
                cloth.settings().damping,   {},       member.pins};
    if (member.wind) {
        const double time = step_.time_at((substeps_before + substeps / 2.0) / substeps_);
        interval.forces = member.wind->at(time, interval.duration(), cloth.particles());
    }
    if (member.volume) member.volume->begin(interval, cloth.particles().position);

    const std::span<Shift> shifts = shifts_of(member);
    const std::span<const double> inverse_mass = cloth.model().inverse_mass;
    parallel_for(shifts.size(), 2 * light_grain, [&](std::size_t row) {
        shifts[row] = {{}, row < inverse_mass.size() ? static_cast<float>(inverse_mass[row]) : 0};
    });
    cloth.solver().begin(interval, cloth.particles(), shifts);
}

void Stepper::find_contacts() {
    found_.with_colliders.clear();
    found_.with_bodies.clear();
    for (Scratch* member : members_) {
        const double duration = member->interval.duration();
        obstacle_search_.start(member->cloth, member->first_shift);
        for (std::uint32_t index = 0; index < obstacles_.size(); ++index) {
            const Collider& collider = obstacles_[index].collider;
            const double gained = (length(step_.gravity) + length(obstacles_[index].acceleration)) * duration;
            // The cloth may whip up to a higher speed than any that it has now.
            const double margin = (closing_speed(member->extent, collider) + gained) * duration +
                                  0.5 * contact_travel(member->cloth);
            if (!is_within(member->extent, collider, margin + member->cloth.settings().thickness)) continue;
            obstacle_search_.find(obstacles_, index, margin, member->interval, found_);
        }
    }
    if (!sheets_.empty()) {
        cloth_contacts_.assign(cloth_contact_.find(sheets_, shifts_.size(), members_.front()->interval),
                               shifts_.size());
    }
    collider_contacts_.assign(found_.with_colliders, shifts_.size());
    body_contacts_.assign(found_.with_bodies, found_.with_colliders, obstacles_, shifts_.size(),
                          step_.duration / substeps_);
}

void Stepper::take_substeps() {
    const Interval& interval = members_.front()->interval;
    const bool is_free =
        (sheets_.empty() || cloth_contacts_.is_empty()) && body_contacts_.is_empty() &&
        collider_contacts_.is_empty() &&
        std::ranges::none_of(members_, [](const Scratch* member) { return member->volume.has_value(); });
    const int at_once = is_free ? interval.substeps : 1;
    for (int substep = 0; substep < interval.substeps; substep += at_once) {
        for (Scratch* member : members_) {
            member->cloth.solver().advance(at_once, shifts_of(*member));
            if (member->volume) member->volume->project(substep, shifts_of(*member));
        }
        // What cannot give way has the last word.
        if (!sheets_.empty()) cloth_contacts_.project(substep, shifts_);
        body_contacts_.project(substep, interval.substep, shifts_, obstacles_);
        collider_contacts_.project(substep, shifts_);
    }
    for (Scratch* member : members_)
        member->cloth.solver().end(shifts_of(*member), member->cloth.particles());
    if (!sheets_.empty()) cloth_contact_.keep_from_crossing();
    body_contacts_.finish(interval, obstacles_);
}

}  // namespace sim::cloth
