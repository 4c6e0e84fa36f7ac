// An island with bodies measures two errors in each interval, and takes it again if one is too large.
//
// One is the bodies' mismatch (see body_paths.hpp), which a shorter interval cures. The other comes from
// solving the material and the contacts in turn. A node that bears the force F is drawn F h² / m into the
// body by its material in each substep of length h, before the contact puts it back. The material is slacker
// by that much than it should be, so a heavy body sinks too deep, and the energy reads too high. Shorter
// substeps cure that.
#include "kernels/coupling/island.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

/// Fewer nodes than this are done before a second thread could help.
constexpr std::size_t least_nodes_for_threads = 1500;

/// Proxies may move this many spacings against each other in an interval.
constexpr double travel_among_proxies = 1;
/// s. Over longer than this, nodes stray too far from the straight paths on which their contacts are
/// foreseen.
constexpr double longest_foresight = 1.0 / 240;

/// Time is counted in ticks, this many to one of the solvers' own substeps. No interval is shorter than a
/// tick.
constexpr int ticks_in_substep = 16;
/// A mean correction of this share of the proxies' size is let pass. A sheet under load sags by a tenth of
/// its size or more, so this is 1% of that.
constexpr double correction_share = 0.001;

/// Shifts grow through an interval, and lose as many digits of a refined substep's corrections.
constexpr double most_refined_substeps = 40;
/// The error that a change of pace aims at, which leaves room for it to grow before an interval is taken
/// again.
constexpr double aimed_error = 0.6;

}  // namespace

void IslandStepper::step(std::span<Member> members, BodyPaths& bodies, std::span<const Collider> colliders,
                         const Step& step, Pace& pace) {
    step_ = step;
    pace_ = bodies.count() > 0 ? pace : Pace{};
    members_ = members;
    bodies_ = &bodies;
    colliders_ = colliders;
    place_solids(0);
    gather();
    if (shifts_.size() < least_nodes_for_threads) {
        take_intervals();
    } else {
        with_threads_standing_by([&] { take_intervals(); });
    }
    pace = pace_;
}

std::span<Shift> IslandStepper::shifts_of(const Member& member) {
    return std::span(shifts_).subspan(member.first_shift, member.deformable->shift_count());
}

void IslandStepper::place_solids(double elapsed) {
    solids_.clear();
    for (std::size_t place = 0; place < bodies_->count(); ++place) solids_.push_back(bodies_->solid(place));
    for (const Collider& collider : colliders_) solids_.push_back(collider.after(elapsed));
}

void IslandStepper::gather() {
    proxies_.clear();
    substeps_ = 1;
    std::size_t shift_count = 0;
    for (Member& member : members_) {
        member.first_shift = static_cast<std::uint32_t>(shift_count);
        shift_count += member.deformable->shift_count();
        const bool meets_proxies = members_.size() > 1 || member.proxy->collides_with_itself;
        if (meets_proxies) proxies_.push_back({member.proxy, member.first_shift});
        const bool is_corrected = meets_proxies || !member.deformable->attachments().empty() ||
                                  std::ranges::any_of(solids_, [&](const Collider& solid) {
                                      return may_touch(member, solid, step_.gravity, step_.duration);
                                  });
        substeps_ =
            max(substeps_, member.deformable->substeps(step_, member.extent.speed_against({}), is_corrected));
    }
    shifts_.resize(shift_count);
}

double IslandStepper::longest_interval(double time) {
    double longest = step_.duration * pace_.interval_share, finest = infinity;
    if (pace_.refinement > 1)
        longest = min(longest, step_.duration / substeps_ * most_refined_substeps / pace_.refinement);
    Extent all;
    for (const Member& member : members_) {
        longest = min(longest, member.deformable->longest_interval(time, member.extent.speed_against({})));
        all += member.extent;
        finest = min(finest, member.proxy->spacing);
    }
    if (!proxies_.empty())
        longest =
            min(longest, min(longest_foresight, travel_among_proxies * finest / length(all.velocity.size())));
    const double substep = step_.duration / substeps_;
    const double for_solids =
        solid_contacts_.find_pairs(members_, solids_, *bodies_, step_.gravity, max(longest, substep));
    // Only what has to do with bodies may cut a solver's own substep.
    if (bodies_->count() == 0) return max(min(longest, for_solids), substep);
    return min(min(max(longest, substep), for_solids), step_.duration * pace_.interval_share);
}

/// What is left of the step is cut evenly into whole substeps, so that solvers keep their tuning. A shorter
/// interval is a half, a quarter and so on of one.
int IslandStepper::ticks_within(double longest, int done) const {
    // The tolerance keeps a whole number from being rounded down.
    const int most = max(1, static_cast<int>(longest / step_.duration * substeps_ * ticks_in_substep + 1e-5));
    if (most < ticks_in_substep || done % ticks_in_substep != 0) {
        const int aligned = 1 << std::countr_zero(static_cast<unsigned>(done | ticks_in_substep));
        return min(aligned, static_cast<int>(std::bit_floor(static_cast<unsigned>(most))));
    }
    const int left = substeps_ - done / ticks_in_substep, whole = most / ticks_in_substep;
    const int intervals = (left + whole - 1) / whole;
    return (left + intervals - 1) / intervals * ticks_in_substep;
}

Interval IslandStepper::interval_of(int done, int ticks) const {
    const double in_step = static_cast<double>(substeps_) * ticks_in_substep;
    const int substeps =
        (ticks * static_cast<int>(pace_.refinement) + ticks_in_substep - 1) / ticks_in_substep;
    return {step_, done / in_step, (done + ticks) / in_step, step_.duration / (in_step * substeps / ticks),
            substeps};
}

void IslandStepper::take_intervals() {
    const int in_step = substeps_ * ticks_in_substep;
    for (int done = 0; done < in_step;) {
        const double share = static_cast<double>(done) / in_step;
        if (done > 0) {
            for (Member& member : members_) member.extent = measure_extent(*member.proxy);
            place_solids(share * step_.duration);
        }
        keep_start();
        for (;; rewind()) {
            const int ticks = ticks_within(longest_interval(step_.time_at(share)), done);
            if (!try_interval(interval_of(done, ticks), ticks > 1)) continue;
            done += ticks;
            break;
        }
        assert(done <= in_step);
        finish_interval();
    }
}

/// Returns whether the errors are small enough, or as small as they can be made. Either way it sets the pace
/// by them.
bool IslandStepper::try_interval(const Interval& interval, bool can_shorten) {
    for (const Member& member : members_) member.deformable->begin_interval(interval, shifts_of(member));
    find_contacts(interval);
    take_substeps(interval);
    for (const Member& member : members_) member.deformable->end_interval(shifts_of(member));
    if (bodies_->count() == 0) return true;
    if (solid_contacts_.squeezes().find_sliding(with_bodies_)) return false;

    const double mismatch = bodies_->correct(), share = interval.end - interval.start;
    const bool is_too_long = mismatch > 1 && can_shorten;
    const double fitting_share = share * sqrt(aimed_error / mismatch);
    pace_.interval_share = is_too_long ? max(fitting_share, share / 8)
                                       : min(max(fitting_share, share), min(1.0, 2 * pace_.interval_share));

    double size = 0;
    for (const Member& member : members_) size += square(member.proxy->size);
    const double correction =
        with_bodies_.mean_correction(interval.substeps) / (correction_share * sqrt(size));
    const double refinement = step_.duration / substeps_ / interval.substep;
    const double fitting = std::ceil(refinement * sqrt(correction / aimed_error));
    const bool is_too_coarse = correction > 2 && pace_.refinement < most_refinement;
    if (correction > 1 || fitting < pace_.refinement)
        pace_.refinement =
            clamp(fitting, max(1.0, pace_.refinement + (is_too_coarse ? 1 : -1)), most_refinement);
    return !is_too_long && !is_too_coarse;
}

void IslandStepper::find_contacts(const Interval& interval) {
    contacts_.clear();
    if (!proxies_.empty()) {
        const std::span<const collision::NearFeatures> found =
            proxy_pairs_.find(proxies_, shifts_.size(), interval.duration());
        contacts_.resize(found.size());
        parallel_for(found.size(), collision::node_grain, [&](std::size_t index) {
            const auto& [stencil, normal, friction, distance, wanted] = found[index];
            contacts_[index] = {.stencil = stencil, .normal = normal, .friction = friction};
            contacts_[index].keep_apart(distance, wanted, interval);
        });
    }
    with_proxies_.assign(contacts_, shifts_.size());

    with_bodies_.clear();
    for (const Member& member : members_) {
        for (const auto& [node, body, anchor, offset] : member.deformable->attachments()) {
            const std::uint32_t place = bodies_->place_of(body);
            BodyPath& path = (*bodies_)[place];
            const Vec3 point = solids_[place].pose.to_world(anchor);
            path.note_touch(*member.proxy);
            with_bodies_.attach(member.first_shift + node, path, point - path.center,
                                point + offset - member.proxy->position[node], shifts_);
        }
    }
    solid_contacts_.find(interval, *bodies_, shifts_, with_colliders_, with_bodies_);
}

void IslandStepper::take_substeps(const Interval& interval) {
    const bool is_free = with_proxies_.is_empty() && with_bodies_.is_empty() && with_colliders_.is_empty();
    const int at_once = is_free ? interval.substeps : 1;
    for (int substep = 0; substep < interval.substeps; ++substep) {
        if (substep % at_once == 0) {
            for (const Member& member : members_)
                member.deformable->advance(substep, at_once, shifts_of(member));
        }
        bodies_->begin_substep(substep);
        if (is_free) continue;
        // What cannot give way has the last word. Grips act only along the surfaces.
        with_proxies_.solve(substep, shifts_);
        with_bodies_.solve(substep, interval.substeps, shifts_);
        with_colliders_.solve(substep, shifts_);
        with_bodies_.solve_grips(substep, shifts_);
    }
}

void IslandStepper::keep_start() {
    if (bodies_->count() == 0) return;
    bodies_->mark();
    solid_contacts_.squeezes().forget_sliding();
    at_start_.clear();
    for (const Member& member : members_) {
        for (const std::span<Vec3> values : {member.proxy->position, member.proxy->velocity})
            at_start_.insert(at_start_.end(), values.begin(), values.end());
    }
}

void IslandStepper::rewind() {
    bodies_->rewind();
    std::span<const Vec3> kept = at_start_;
    for (const Member& member : members_) {
        for (const std::span<Vec3> values : {member.proxy->position, member.proxy->velocity}) {
            std::ranges::copy(kept.first(values.size()), values.begin());
            kept = kept.subspan(values.size());
        }
    }
}

void IslandStepper::finish_interval() {
    // An attached node is off its place by the body's mismatch.
    for (const Member& member : members_) {
        for (const auto& [node, body, anchor, offset] : member.deformable->attachments())
            member.proxy->position[node] = bodies_->pose(bodies_->place_of(body)).to_world(anchor) + offset;
    }
    if (!proxies_.empty()) proxy_pairs_.keep_from_crossing();
}

}  // namespace sim::coupling
