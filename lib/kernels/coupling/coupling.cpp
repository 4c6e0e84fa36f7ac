#include "kernels/coupling/coupling.hpp"

#include <algorithm>

#include "kernels/collision/pair_finder.hpp"
#include "kernels/collision/proxies/tangles.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/coupling/island.hpp"
#include "kernels/geometry/shapes/extent.hpp"

namespace sim::coupling {
namespace {

/// An elastic hit sends a light thing off at twice the speed of what hit it.
constexpr double rebound = 2;

/// m/s of the fastest point of a collider that has an end, or of the origin of one that has none.
double speed_of(const Collider& collider) {
    return collider.solid->bounds().is_finite() ? collider.top_speed() : length(collider.velocity);
}

/// Finds the islands. Its items are the deformables and then the bodies.
class IslandSearch {
public:
    IslandSearch(std::span<const Member> members, std::vector<Sweep> sweeps, double duration,
                 collision::PairFinder& broad_phase)
        : broad_phase_(broad_phase),
          members_(members),
          sweeps_(std::move(sweeps)),
          duration_(duration),
          sets_(sweeps_.size()) {}

    void join(std::size_t one, std::size_t other) {
        sets_.join(static_cast<std::uint32_t>(one), static_cast<std::uint32_t>(other));
    }

    /// Whatever shares an island with a deformable may be thrown at the speed of the fastest thing in it, and
    /// so reach more. That is followed up for as long as it makes an island faster.
    Grouping find() {
        for (bool is_faster = true; is_faster;) {
            join_overlapping();
            std::vector<double> top_speed(sweeps_.size());
            for (std::uint32_t item = 0; item < sweeps_.size(); ++item)
                top_speed[sets_.find(item)] = max(top_speed[sets_.find(item)], sweeps_[item].speed);
            is_faster = false;
            for (std::uint32_t item = 0; item < sweeps_.size(); ++item) {
                const std::uint32_t first = sets_.find(item);
                if (first >= members_.size() || sweeps_[item].speed * rebound >= top_speed[first]) continue;
                sweeps_[item].speed = top_speed[first];
                is_faster = true;
            }
        }
        return sets_.groups();
    }

private:
    void join_overlapping() {
        std::vector<Bounds> ranges;
        Bounds of_members;
        for (const Sweep& sweep : sweeps_) {
            ranges.push_back(sweep.bounds.grown(rebound * sweep.speed * duration_));
            if (ranges.size() <= members_.size()) of_members.add(ranges.back());
        }
        // A heap of bodies far from all deformables is not searched.
        const bool has_attachments = std::ranges::any_of(
            members_, [](const Member& member) { return !member.deformable->attachments().empty(); });
        if (!has_attachments &&
            std::ranges::none_of(std::span(ranges).subspan(members_.size()),
                                 [&](const Bounds& range) { return range.overlaps(of_members); }))
            ranges.resize(members_.size());
        for (const auto [one, other] : broad_phase_.update(ranges, ranges.size())) {
            if (max(one, other) >= members_.size() || collide(*members_[one].proxy, *members_[other].proxy))
                join(one, other);
        }
    }

    collision::PairFinder& broad_phase_;
    std::span<const Member> members_;
    std::vector<Sweep> sweeps_;
    double duration_;
    DisjointSets sets_;
};

struct Island {
    std::vector<std::uint32_t> deformables, bodies;
};

/// Returns the islands that have a deformable. `sweeps` are the members'.
std::vector<Island> find_islands(std::span<const Member> members, std::vector<Sweep> sweeps,
                                 const BodySolver* bodies, const Step& step,
                                 collision::PairFinder& broad_phase) {
    const std::size_t count = members.size(), body_count = bodies != nullptr ? bodies->body_count() : 0;
    for (std::size_t body = 0; body < body_count; ++body) sweeps.push_back(sweep_of(*bodies, body, step));
    IslandSearch search(members, std::move(sweeps), step.duration, broad_phase);
    if (bodies != nullptr) {
        for (const auto [one, other] : bodies->joined_pairs()) search.join(count + one, count + other);
    }
    for (std::size_t index = 0; index < count; ++index) {
        for (const Attachment& attachment : members[index].deformable->attachments())
            search.join(index, count + attachment.body);
        for (const Deformable* partner : members[index].deformable->partners())
            search.join(index,
                        static_cast<std::size_t>(std::ranges::find(members, partner, &Member::deformable) -
                                                 members.begin()));
    }
    const Grouping groups = search.find();
    std::vector<Island> islands;
    for (std::uint32_t item = 0; item < groups.group_of.size(); ++item) {
        const std::uint32_t group = groups.group_of[item];
        if (item < count) {
            islands.resize(max<std::size_t>(islands.size(), group + 1));
            islands[group].deformables.push_back(item);
        } else if (group < islands.size()) {
            islands[group].bodies.push_back(static_cast<std::uint32_t>(item - count));
        }
    }
    return islands;
}

}  // namespace

struct Coupling::Scratch {
    collision::PairFinder broad_phase;
    IslandStepper stepper;
};

Coupling::Coupling() : scratch_(std::make_unique<Scratch>()) {}
Coupling::~Coupling() = default;

void Coupling::add(Deformable& deformable, std::vector<std::string>& notices) {
    const collision::Proxy& proxy = deformable.proxy();
    // Strands look for their own tangles.
    const Bounds bounds = proxy.faces.empty() ? Bounds() : bounds_of(proxy.position);
    deformables_.push_back(&deformable);
    bounds_at_start_.push_back(bounds);
    paces_.emplace_back();
    for (std::size_t index = 0; index < deformables_.size(); ++index) {
        if (!bounds.overlaps(bounds_at_start_[index])) continue;
        const collision::Proxy& other = deformables_[index]->proxy();
        // A solid that is made through itself does not feel that.
        if (collide(proxy, other) && (&other != &proxy || !proxy.has_inside()))
            report_tangles(proxy, other, notices);
    }
}

void Coupling::step(const Step& step, std::span<const Collider> colliders, BodySolver* bodies) {
    // A contact would take such a fall back, and lose all other motion in its rounding.
    if (!deformables_.empty() && !(length(step.gravity) * step.duration < divergent_speed))
        throw Divergence("gravity makes it faster than 100 km/s within a step");
    double fastest_collider = 0;
    std::vector<Bounds> ranges;
    ranges.reserve(colliders.size());
    for (const Collider& collider : colliders) {
        fastest_collider = max(fastest_collider, collider.is_moving() ? speed_of(collider) : 0);
        ranges.push_back(range_of(collider, step.duration));
    }
    const NearbyItems collider_ranges(ranges);
    std::vector<Member> all;
    std::vector<Sweep> sweeps;
    for (Deformable* deformable : deformables_) {
        deformable->begin_step(step);
        collision::Proxy& proxy = deformable->proxy();
        const Extent extent = measure_extent(proxy);
        all.push_back({deformable, dynamic_cast<Sheet*>(deformable), dynamic_cast<Elastic*>(deformable),
                       dynamic_cast<Strands*>(deformable), &proxy, 0, extent});
        const double speed =
            extent.speed_against({}) + fastest_collider + length(step.gravity) * step.duration;
        sweeps.push_back({extent.position.grown(proxy.spacing + proxy.thickness), speed});
    }

    const std::vector<std::uint8_t> jointed =
        bodies != nullptr ? bodies->jointed() : std::vector<std::uint8_t>();
    for (const Island& island : find_islands(all, std::move(sweeps), bodies, step, scratch_->broad_phase)) {
        std::vector<Member> members;
        Pace pace;
        for (const std::uint32_t index : island.deformables) {
            members.push_back(all[index]);
            pace = {min(pace.interval_share, paces_[index].interval_share),
                    max(pace.refinement, paces_[index].refinement)};
        }
        BodyPaths paths(bodies, island.bodies, jointed, colliders, step);
        scratch_->stepper.step(members, paths, colliders, collider_ranges, step, pace);
        paths.hand_back();
        for (const std::uint32_t index : island.deformables) paces_[index] = pace;
    }
    for (Deformable* deformable : deformables_) {
        deformable->drags.clear();
        deformable->end_step();
    }
}

void Coupling::list_fields(const StateVisitor& visit) {
    for (Deformable* deformable : deformables_) deformable->list_fields(visit);
    visit("pace", paces_);
}

void Coupling::state_was_replaced() {
    if (paces_.size() != deformables_.size() || !std::ranges::all_of(paces_, &Pace::is_possible))
        throw InvalidSetting("", "the state is not one of this scene");
    for (Deformable* deformable : deformables_) deformable->state_was_replaced();
}

}  // namespace sim::coupling
