// An island measures its errors in each interval, and takes it again if one is too large.
//
// A shorter interval cures the bodies' mismatch (see body_paths.hpp), and a proxy that its contacts have let
// into a solid. Shorter substeps cure the others. A member may find that they cannot follow its own
// vibration. And the material and the contacts are solved in turn: a node that bears the force F is drawn F
// h² / m into the body in each substep of length h, before the contact puts it back. Its neighbours' contacts
// are upset by that much, and a material that is solved where the node then is, is too slack.
#include "kernels/coupling/island.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "kernels/coupling/drags.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

/// Fewer nodes than this are done before a second thread could help.
constexpr std::size_t least_nodes_for_threads = 1500;

/// Proxies may move this many spacings against each other in an interval.
constexpr double travel_among_proxies = 1.5;
/// An elastic solid may move so many times as far, since it cannot crumple, and what gets into it comes out
/// again.
constexpr double elastic_travel_ratio = 2;
/// s. Over longer than this, nodes stray too far from the straight paths on which their contacts are
/// foreseen, unless they are so calm that their speeds and a fall move them by less than the share of a
/// spacing.
constexpr double longest_foresight = 1.0 / 175, calm_travel = 0.25;

/// Time is counted in ticks, this many to one of the solvers' own substeps. No interval is shorter than a
/// tick.
constexpr int least_ticks_in_substep = 16;
/// Elastic solids have no substeps of their own, and get at least so many ticks in a step.
constexpr unsigned least_elastic_ticks = 1024;
/// A mean correction of this share of the proxies' size is let pass. A sheet under load sags by a tenth of
/// its size or more, so this is 1% of that.
constexpr double correction_share = 0.001;

/// Shifts grow through an interval, and lose as many digits of a refined substep's corrections.
constexpr double most_refined_substeps = 40;
/// Blocked contacts are looked for once in this many substeps, since that takes half as long as solving them.
constexpr int substeps_to_relent = 8;
/// An interval that lets a proxy into a solid is halved this many times at most. What that does not cure is
/// forced in, and would only be slow.
constexpr int most_halvings = 5;
/// Proxies that have met are pushed apart, which strains them with energy from nowhere. A push of more than
/// this share of their separation halves the interval, up to so many times.
constexpr double gentle_push_share = 0.5;
constexpr int most_halvings_for_pushes = 2;
/// A correction of this share of a thickness is negligible, if a substep recovers twice as much.
constexpr double negligible_share = 0.05;
/// Layers that are crushed between colliders never settle.
constexpr int most_sweeps_of_layers = 10;
/// Each of these sweeps halves what two layers on a collider have slipped.
constexpr int settling_sweeps = 6;
/// The error that a change of pace aims at, which leaves room for it to grow before an interval is taken
/// again.
constexpr double aimed_error = 0.6;

/// s. The longest interval for proxies of this spacing, whose nodes move against each other at up to `speed`.
double longest_among_proxies(double spacing, double speed, double gravity) {
    // A node may fall while the one that it meets is thrown up as hard.
    const double way = calm_travel * spacing,
                 calm = 2 * way / (speed + sqrt(square(speed) + 4 * gravity * way));
    return min(max(longest_foresight, calm), travel_among_proxies * spacing / speed);
}

}  // namespace

void IslandStepper::step(std::span<Member> members, BodyPaths& bodies, std::span<const Collider> colliders,
                         const NearbyItems& ranges, const Step& step, Pace& pace) {
    step_ = step;
    pace_ = {bodies.count() > 0 ? pace.interval_share : 1, pace.refinement};
    all_ = members;
    const auto is_sheet = [](const Member& member) { return member.sheet != nullptr; };
    const auto has_faces = [](const Member& member) { return member.strands == nullptr; };
    members_ = {all_.begin(), std::stable_partition(all_.begin(), all_.end(), has_faces)};
    sheets_ = {members_.begin(), std::stable_partition(members_.begin(), members_.end(), is_sheet)};
    bodies_ = &bodies;
    colliders_ = colliders;
    ranges_ = &ranges;
    find_solids(0);
    gather();
    elastic_.begin_step(members_.subspan(sheets_.size()), bodies, step);
    surfaces_.assign(members_);
    is_dragged_ =
        std::ranges::any_of(members_, [](const Member& member) { return !member.deformable->drags.empty(); });
    begin_rods();
    if (shifts_.size() + elastic_.node_count() < least_nodes_for_threads) {
        take_intervals();
    } else {
        with_threads_standing_by([&] { take_intervals(); });
    }
    elastic_.end_step();
    pace = pace_;
}

void IslandStepper::begin_rods() {
    strands_ = nullptr;
    if (all_.size() == members_.size()) return;
    if (!kept_strands_) kept_strands_ = all_.back().strands->make_stepper();
    strands_ = kept_strands_.get();
    strands_->begin_step(all_.subspan(members_.size()), step_);
}

std::span<Shift> IslandStepper::shifts_of(const Member& member) {
    return std::span(shifts_).subspan(member.first_shift, member.sheet->shift_count());
}

void IslandStepper::find_solids(double elapsed) {
    near_colliders_ = ranges_->in_order_near(range_of(all_, step_.gravity, step_.duration));
    place_solids(elapsed, solids_);
}

void IslandStepper::place_solids(double elapsed, std::vector<Collider>& solids) const {
    solids.clear();
    for (std::size_t place = 0; place < bodies_->count(); ++place) solids.push_back(bodies_->solid(place));
    for (const std::uint32_t index : near_colliders_) solids.push_back(colliders_[index].after(elapsed));
}

void IslandStepper::gather() {
    proxies_.clear();
    std::size_t shift_count = 0;
    thinnest_ = infinity;
    for (Member& member : sheets_) {
        thinnest_ = min(thinnest_, member.proxy->thickness);
        member.first_shift = static_cast<std::uint32_t>(shift_count);
        shift_count += member.sheet->shift_count();
        if (sheets_.size() > 1 || member.proxy->collides_with_itself)
            proxies_.push_back({member.proxy, member.first_shift});
    }
    shifts_.resize(shift_count);
    for (Member& member : members_.subspan(sheets_.size())) {
        member.first_shift = static_cast<std::uint32_t>(shift_count);
        shift_count += member.proxy->node_count();
    }
    substeps_ = 1;
    for (const Member& member : sheets_) {
        const double speed = member.extent.speed_against({});
        const int alone = member.sheet->substeps(step_, speed, false),
                  in_contact = member.sheet->substeps(step_, speed, true);
        substeps_ = max(substeps_, in_contact != alone && may_be_corrected(member) ? in_contact : alone);
    }
    const unsigned for_elastic = sheets_.size() < all_.size()
                                     ? std::bit_ceil(least_elastic_ticks / static_cast<unsigned>(substeps_))
                                     : 0;
    ticks_in_substep_ = max(least_ticks_in_substep, static_cast<int>(for_elastic));
}

bool IslandStepper::may_be_corrected(const Member& member) {
    const auto is_near = [&](const Collider& solid) {
        return may_touch(member, solid, step_.gravity, step_.duration);
    };
    return all_.size() > 1 || !member.deformable->attachments().empty() ||
           !member.deformable->drags.empty() || std::ranges::any_of(solids_, is_near) ||
           (!proxies_.empty() && !proxy_pairs_.find(proxies_, shifts_.size(), step_.duration).empty());
}

double IslandStepper::longest_interval(double time) {
    const double longest = step_.duration * pace_.interval_share;
    if (strands_ == nullptr) return longest_for_members(time, longest);
    const double for_rods = min(longest, strands_->longest_interval(bodies_->count() > 0));
    if (!members_.empty()) return min(longest_for_members(time, for_rods), for_rods);
    return solid_contacts_.find_pairs({}, {}, *bodies_, step_.gravity, for_rods);
}

double IslandStepper::longest_for_members(double time, double longest) {
    double finest = infinity;
    if (pace_.refinement > 1)
        longest = min(longest, step_.duration / substeps_ * most_refined_substeps / pace_.refinement);
    Extent all;
    for (const Member& member : members_) {
        if (member.sheet != nullptr)
            longest = min(longest, member.sheet->longest_interval(time, member.extent.speed_against({})));
        all += member.extent;
        finest = min(finest, member.proxy->spacing * (member.sheet != nullptr ? 1 : elastic_travel_ratio));
    }
    if (members_.size() > 1 || members_.front().proxy->collides_with_itself)
        longest =
            min(longest, longest_among_proxies(finest, length(all.velocity.size()), length(step_.gravity)));
    const double substep = step_.duration / substeps_;
    if (!elastic_.is_empty()) {
        longest = max(min(longest, elastic_.longest_interval(!sheets_.empty())), substep / ticks_in_substep_);
        return solid_contacts_.find_pairs(members_, solids_, *bodies_, step_.gravity, longest);
    }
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
    const int most =
        max(1, static_cast<int>(longest / step_.duration * substeps_ * ticks_in_substep_ + 1e-5));
    if (most < ticks_in_substep_ || done % ticks_in_substep_ != 0) {
        const int aligned = 1 << std::countr_zero(static_cast<unsigned>(done | ticks_in_substep_));
        return min(aligned, static_cast<int>(std::bit_floor(static_cast<unsigned>(most))));
    }
    const int left = substeps_ - done / ticks_in_substep_, whole = most / ticks_in_substep_;
    const int intervals = (left + whole - 1) / whole;
    return (left + intervals - 1) / intervals * ticks_in_substep_;
}

Interval IslandStepper::interval_of(int done, int ticks) const {
    const double in_step = static_cast<double>(substeps_) * ticks_in_substep_;
    const int substeps =
        (ticks * static_cast<int>(pace_.refinement) + ticks_in_substep_ - 1) / ticks_in_substep_;
    return {step_, done / in_step, (done + ticks) / in_step, step_.duration / (in_step * substeps / ticks),
            substeps};
}

void IslandStepper::take_intervals() {
    for (int done = 0; done < substeps_ * ticks_in_substep_;) {
        if (done > 0) {
            for (Member& member : all_) member.extent = measure_extent(*member.proxy);
            find_solids(done / (static_cast<double>(substeps_) * ticks_in_substep_) * step_.duration);
        }
        done += take_interval(done);
        assert(done <= substeps_ * ticks_in_substep_);
    }
}

/// Takes an interval from the tick `done`, as often as it must, and returns its ticks.
int IslandStepper::take_interval(int done) {
    keep_start();
    double allowed = infinity;
    for (int halvings = 0;; rewind()) {
        const double time = step_.time_at(static_cast<double>(done) / (substeps_ * ticks_in_substep_));
        const int ticks = ticks_within(min(longest_interval(time), allowed), done);
        Interval interval = interval_of(done, ticks);
        elastic_.fit(interval);
        if (strands_ != nullptr) strands_->begin_interval(interval, {solids_, bodies_, &surfaces_});
        if (!try_interval(interval, ticks > 1)) continue;
        finish_interval();
        place_solids(interval.end * step_.duration, solids_after_);
        if (ticks == 1 || !needs_halving(interval, halvings++)) {
            if (strands_ != nullptr) strands_->end_interval(interval);
            return ticks;
        }
        allowed = interval.duration() / 2;
    }
}

bool IslandStepper::needs_halving(const Interval& interval, int halvings) const {
    if (halvings < most_halvings_for_pushes && !proxies_.empty() &&
        proxy_pairs_.farthest_push() > gentle_push_share)
        return true;
    return halvings < most_halvings && solid_contacts_.has_let_in(solids_after_, interval.duration());
}

/// Returns whether the errors are small enough, or as small as they can be made. Either way it sets the pace
/// by them.
bool IslandStepper::try_interval(const Interval& interval, bool can_shorten) {
    for (const Member& member : sheets_) member.sheet->begin_interval(interval, shifts_of(member));
    find_contacts(interval);
    if (!take_substeps(interval)) return false;
    for (const Member& member : sheets_) member.sheet->end_interval(shifts_of(member));
    elastic_.end_interval(interval);
    settle_layers(interval);
    if (bodies_->count() == 0) return fit_substeps(interval);
    if (solid_contacts_.squeezes().find_sliding(with_bodies_)) return false;
    // A cloth that has blown up tells nothing about the bodies.
    if (!fit_substeps(interval)) return false;

    const double mismatch = bodies_->correct(), share = interval.end - interval.start;
    if (bodies_->revise_restraints() || bodies_->revise_masses(mismatch)) return false;
    const bool is_too_long = mismatch > 1 && can_shorten;
    const double fitting_share = share * sqrt(aimed_error / mismatch);
    pace_.interval_share = is_too_long ? max(fitting_share, share / 8)
                                       : min(max(fitting_share, share), min(1.0, 2 * pace_.interval_share));
    return !is_too_long;
}

/// Sets the refinement by the interval that was just taken. Returns whether that one's will do.
bool IslandStepper::fit_substeps(const Interval& interval) {
    if (sheets_.empty()) return true;
    double size = 0;
    bool is_unsteady = false;
    for (const Member& member : sheets_) {
        size += square(member.proxy->size);
        is_unsteady = is_unsteady || member.sheet->needs_shorter_substeps();
    }
    const double correction = max(with_bodies_.mean_correction(interval.substeps),
                                  elastic_.mean_sheet_correction(interval.substeps)) /
                              (correction_share * sqrt(size));
    const double refinement = step_.duration / substeps_ / interval.substep;
    const double fitting =
        is_unsteady ? 2 * pace_.refinement : std::ceil(refinement * sqrt(correction / aimed_error));
    const bool is_too_coarse = (is_unsteady || correction > 2) && pace_.refinement < most_refinement;
    if (is_unsteady || correction > 1 || fitting < pace_.refinement)
        pace_.refinement =
            clamp(fitting, max(1.0, pace_.refinement + (is_too_coarse ? 1 : -1)), most_refinement);
    return !is_too_coarse;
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
    with_proxies_.assign(contacts_, shifts_);
    if (bodies_->count() > 0) solid_contacts_.layers().assign(proxies_, contacts_, shifts_.size());

    with_bodies_.clear();
    for (const Member& member : sheets_) {
        for (const auto& [node, body, anchor, offset] : member.deformable->attachments()) {
            const std::uint32_t place = bodies_->place_of(body);
            BodyPath& path = (*bodies_)[place];
            const Vec3 point = solids_[place].pose.to_world(anchor);
            path.note_touch(*member.proxy);
            with_bodies_.attach(member.first_shift + node, path, point - path.center,
                                point + offset - member.proxy->position[node], shifts_);
        }
    }
    elastic_.note_ties();
    solid_contacts_.find(interval, *bodies_, shifts_, with_colliders_, with_bodies_);
    elastic_.begin_interval(interval, {members_, solids_, solid_contacts_.elastic_touches(), shifts_});
}

/// Rods correct an explicit solid once it has moved, as they do a sheet, and load an implicit one beforehand.
bool IslandStepper::take_stiff_substep(int substep, const Interval& interval) {
    const auto of_rods = [&] { return strands_ == nullptr || strands_->take_substep(substep, interval); };
    const bool is_implicit = elastic_.unknowns().is_implicit;
    const auto of_solids = [&] {
        if (is_dragged_ && is_implicit)
            apply_drags(surfaces_, DragTurn::before_implicit_solids, interval.substep);
        if (!elastic_.take_substep(substep, interval, shifts_)) return false;
        if (is_dragged_ && !is_implicit)
            apply_drags(surfaces_, DragTurn::after_explicit_solids, interval.substep);
        return true;
    };
    return is_implicit ? of_rods() && of_solids() : of_solids() && of_rods();
}

/// False if the elastic solids or the rods want the interval taken again.
bool IslandStepper::take_substeps(const Interval& interval) {
    const bool is_free = with_proxies_.is_empty() && with_bodies_.is_empty() && with_colliders_.is_empty();
    const bool is_pushed = is_dragged_ || (strands_ != nullptr && strands_->touches_surfaces());
    const int at_once = is_free && !elastic_.touches_sheets() && !is_pushed ? interval.substeps : 1;
    for (int substep = 0; substep < interval.substeps; ++substep) {
        if (is_pushed) surfaces_.begin_substep(shifts_, elastic_.unknowns(), interval.substep);
        if (substep % at_once == 0) {
            for (const Member& member : sheets_) member.sheet->advance(substep, at_once, shifts_of(member));
        }
        if (is_dragged_) apply_drags(surfaces_, DragTurn::sheets, interval.substep);
        bodies_->begin_substep(substep);
        if (!take_stiff_substep(substep, interval)) return false;
        if (is_free) continue;
        solve_contacts(substep, interval);
        if (substep % substeps_to_relent != substeps_to_relent / 2) continue;
        with_proxies_.relent(substep, shifts_);
        with_bodies_.relent(substep, shifts_);
        with_colliders_.relent(substep, shifts_);
    }
    return true;
}

/// Each contact upsets the others of its nodes. The next interval starts from what is left of that, so where
/// it is more than they recover, layers would close up and a solid work its way through. The sweeps go on
/// until it is not.
void IslandStepper::solve_contacts(int substep, const Interval& interval) {
    const double negligible = min(negligible_share * thinnest_, fastest_recovery * interval.substep / 2);
    for (int sweep = 0; sweep < most_sweeps_of_layers; ++sweep) {
        const double between_layers = with_proxies_.solve(substep, shifts_);
        with_bodies_.solve(substep, interval.substeps, negligible, with_proxies_, shifts_);
        // What cannot give way has the last word.
        if (min(between_layers, double{with_colliders_.solve(substep, shifts_)}) <= negligible) break;
    }
    // Grips act only along the surfaces.
    with_bodies_.solve_grips(substep, shifts_);
}

/// A collider holds the layer on it after that has held the next, which so ends each substep a little
/// downhill. The next interval would take that for its place, and the layer would creep. So the contacts are
/// solved to the end, for the positions alone. Near a body that would push the layers into it.
void IslandStepper::settle_layers(const Interval& interval) {
    if (with_proxies_.is_empty() || with_colliders_.is_empty() || !with_bodies_.is_empty()) return;
    settled_ = shifts_;
    for (int sweep = 0; sweep < settling_sweeps; ++sweep) {
        with_proxies_.solve(interval.substeps - 1, settled_);
        with_colliders_.solve(interval.substeps - 1, settled_);
    }
    for (const Member& member : sheets_) {
        parallel_for(member.proxy->node_count(), 4 * collision::node_grain, [&](std::size_t node) {
            const std::size_t index = member.first_shift + node;
            member.proxy->position[node] += (settled_[index].by - shifts_[index].by).as<double>();
        });
    }
}

void IslandStepper::keep_start() {
    if (bodies_->count() > 0) bodies_->mark();
    elastic_.mark();
    solid_contacts_.squeezes().forget_sliding();
    std::size_t count = 0;
    for (const Member& member : members_) count += 2 * member.proxy->node_count();
    at_start_.resize(count);
    std::span<Vec3> kept = at_start_;
    for (Member& member : members_) {
        const collision::Proxy& proxy = *member.proxy;
        member.start = kept.first(proxy.node_count());
        parallel_for(proxy.node_count(), collision::node_grain, [&](std::size_t node) {
            kept[node] = proxy.position[node];
            kept[proxy.node_count() + node] = proxy.velocity[node];
        });
        kept = kept.subspan(2 * proxy.node_count());
    }
}

void IslandStepper::rewind() {
    if (bodies_->count() > 0) bodies_->rewind();
    elastic_.rewind();
    std::span<const Vec3> kept = at_start_;
    for (const Member& member : sheets_) {
        for (const std::span<Vec3> values : {member.proxy->position, member.proxy->velocity}) {
            std::ranges::copy(kept.first(values.size()), values.begin());
            kept = kept.subspan(values.size());
        }
    }
}

void IslandStepper::finish_interval() {
    // An attached node is off its place by the body's mismatch.
    for (const Member& member : sheets_) {
        for (const auto& [node, body, anchor, offset] : member.deformable->attachments())
            member.proxy->position[node] = bodies_->pose(bodies_->place_of(body)).to_world(anchor) + offset;
    }
    if (!proxies_.empty()) proxy_pairs_.keep_from_crossing();
}

}  // namespace sim::coupling
