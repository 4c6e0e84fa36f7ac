#include "kernels/rigid/collision/broad_phase.hpp"

#include <algorithm>
#include <utility>

#include "kernels/parallel/parallel.hpp"

namespace sim::rigid {
namespace {

constexpr double room_share = 0.1;   // of a body's size, on every side
constexpr double steps_of_room = 4;  // ahead of a mover
/// Refitting spoils the tree, so it is built anew once each mover has left its bounds this often on average.
constexpr std::size_t leavings_per_build = 4;
constexpr std::size_t leavers_per_block = 32, movers_per_run = 128;

/// Whether a box comes near a collider that has no end. Any may, if the collider moves.
bool is_near_endless(const Bounds& bounds, const Mover& endless) {
    if (!endless.is_at_rest) return true;
    const Vec3 middle = endless.pose.to_local(bounds.center()), half = bounds.size() / 2;
    return std::ranges::any_of(endless.form->parts, [&](const Part& part) {
        const SurfaceDistance found = part.solid->distance_to(middle, length(half));
        if (part.kind != Part::Kind::plane) return found.distance <= length(half);
        return found.distance <= dot(half, abs(rotate(endless.pose.rotation, found.normal)));
    });
}

}  // namespace

Bounds swept_bounds(const Mover& mover, const Step& step) {
    const Form& form = *mover.form;
    const double turn = mover.spin_rate * step.duration;
    Bounds bounds;
    if (mover.is_collider) {
        bounds = form.bounds.placed(mover.pose);
        if (!bounds.is_finite()) return Bounds::everything();
        bounds = bounds.grown(min(turn, 2.0) *
                              length(max(abs(bounds.low - mover.center), abs(bounds.high - mover.center))));
        bounds = bounds.grown(mover.deformation_speed() * step.duration);
    } else {
        bounds = Bounds{mover.center, mover.center}.grown(form.reach);
        if (form.swing > 0) {
            const Bounds turning = form.bounds.placed(mover.pose).grown(turn * form.swing);
            bounds = bounds.shared_with(turning);
        }
        bounds = bounds.grown(0.5 * skin_share * form.size);
    }
    const Vec3 shift = mover.velocity * step.duration;
    const Vec3 fall = mover.is_collider ? Vec3{} : step.gravity * square(step.duration);
    return {bounds.low + min(shift, Vec3{}) + min(fall, Vec3{}),
            bounds.high + max(shift, Vec3{}) + max(fall, Vec3{})};
}

BroadPhase::BroadPhase(std::vector<Pair> excluded, std::size_t collider_count)
    : excluded_(std::move(excluded)), collider_poses_(collider_count) {
    std::sort(excluded_.begin(), excluded_.end());
}

bool BroadPhase::may_touch(const Pair& pair, std::span<const Mover> movers) const {
    if (!swept_[pair.a].overlaps(swept_[pair.b])) return false;
    return swept_[pair.b].high.x < infinity || is_near_endless(swept_[pair.a], movers[pair.b]);
}

void BroadPhase::sweep_bounds(std::span<const Mover> movers, const Step& step) {
    swept_.resize(movers.size());
    roomy_.resize(movers.size());
    has_left_.resize(movers.size());
    parallel_for(movers.size(), 256, [&](std::size_t index) {
        const Mover& mover = movers[index];
        const Bounds swept = swept_[index] = swept_bounds(mover, step);
        Bounds& roomy = roomy_[index];
        if (mover.is_collider && !swept.is_finite()) {
            Pose& seen = collider_poses_[movers.size() - 1 - index];
            has_left_[index] = roomy.is_empty() || !mover.is_at_rest || seen != mover.pose;
            seen = mover.pose;
            roomy = {mover.center, mover.center};
            return;
        }
        has_left_[index] = !roomy.contains(swept.low) || !roomy.contains(swept.high);
        if (!has_left_[index]) return;
        const Vec3 ahead = mover.velocity * (steps_of_room * step.duration);
        roomy = swept.grown(mover.is_collider ? 0 : room_share * mover.form->size);
        roomy = {roomy.low + min(ahead, Vec3{}), roomy.high + max(ahead, Vec3{})};
    });
    leavers_.clear();
    endless_.clear();
    for (std::uint32_t index = 0; index < movers.size(); ++index) {
        if (has_left_[index]) leavers_.push_back(index);
    }
    for (auto index = static_cast<std::uint32_t>(movers.size() - collider_poses_.size());
         index < movers.size(); ++index) {
        if (swept_[index].high.x == infinity) endless_.push_back(index);
    }
}

void BroadPhase::update_tree() {
    leavers_since_build_ += leavers_.size();
    if (tree_.nodes().empty() || leavers_since_build_ > leavings_per_build * roomy_.size()) {
        tree_ = Bvh(roomy_);
        leavers_since_build_ = 0;
    } else {
        tree_.refit(roomy_);
    }
}

void BroadPhase::find_partners(std::uint32_t mover, std::span<const Mover> movers,
                               std::vector<Pair>& found) const {
    const auto add = [&](std::uint32_t other) {
        const Pair pair{min(mover, other), max(mover, other)};
        if (!std::binary_search(excluded_.begin(), excluded_.end(), pair)) found.push_back(pair);
    };
    const auto is_endless = [&](std::uint32_t index) {
        return movers[index].is_collider && swept_[index].high.x == infinity;
    };
    if (is_endless(mover)) {
        for (std::uint32_t body = 0; !movers[body].is_collider; ++body) {
            if (is_near_endless(roomy_[body], movers[mover])) add(body);
        }
        return;
    }
    const Bounds& region = roomy_[mover];
    tree_.for_each_near(region, [&](std::uint32_t other) {
        // Of two that have both left, the lesser finds the pair.
        if ((has_left_[other] && other <= mover) || !region.overlaps(roomy_[other])) return;
        if (!movers[min(mover, other)].is_collider && !is_endless(other)) add(other);
    });
    if (movers[mover].is_collider) return;
    for (const std::uint32_t other : endless_) {
        if (!has_left_[other] && is_near_endless(region, movers[other])) add(other);
    }
}

void BroadPhase::update(std::span<const Mover> movers, const Step& step) {
    sweep_bounds(movers, step);
    if (!leavers_.empty()) find_candidates(movers);
    is_near_.resize(candidates_.size());
    parallel_for(candidates_.size(), 1024,
                 [&](std::size_t index) { is_near_[index] = may_touch(candidates_[index], movers); });
    near_.resize(candidates_.size());
    std::size_t count = 0;
    for (std::size_t index = 0; index < candidates_.size(); ++index) {
        near_[count] = candidates_[index];
        count += is_near_[index];
    }
    near_.resize(count);
}

void BroadPhase::find_candidates(std::span<const Mover> movers) {
    update_tree();

    const std::size_t blocks = (leavers_.size() + leavers_per_block - 1) / leavers_per_block;
    found_.resize(max(found_.size(), blocks));
    parallel_blocks(leavers_.size(), leavers_per_block, [&](std::size_t begin, std::size_t end) {
        std::vector<Pair>& found = found_[begin / leavers_per_block];
        found.clear();
        for (std::size_t index = begin; index < end; ++index) find_partners(leavers_[index], movers, found);
    });
    merge_found(blocks);
}

/// Each run of first movers is merged by itself.
void BroadPhase::merge_found(std::size_t blocks) {
    fresh_.clear();
    for (const std::vector<Pair>& found : std::span(found_).first(blocks))
        fresh_.insert(fresh_.end(), found.begin(), found.end());
    run_of_.resize(fresh_.size());
    parallel_for(fresh_.size(), 2048,
                 [&](std::size_t index) { run_of_[index] = fresh_[index].a / movers_per_run; });
    runs_.resize(roomy_.size() / movers_per_run + 1);
    by_run_.sort(run_of_, runs_.size());

    parallel_for(runs_.size(), 1, [&](std::size_t index) {
        Run& run = runs_[index];
        std::erase_if(run.pairs,
                      [&](const Pair& pair) { return (has_left_[pair.a] | has_left_[pair.b]) != 0; });
        const auto kept = std::ssize(run.pairs);
        for (const std::uint32_t pair : by_run_[index]) run.pairs.push_back(fresh_[pair]);
        std::sort(run.pairs.begin() + kept, run.pairs.end());
        std::inplace_merge(run.pairs.begin(), run.pairs.begin() + kept, run.pairs.end());
    });
    std::size_t count = 0;
    for (Run& run : runs_) run.start = std::exchange(count, count + run.pairs.size());
    candidates_.resize(count);
    parallel_for(runs_.size(), 4, [&](std::size_t index) {
        std::ranges::copy(runs_[index].pairs, candidates_.data() + runs_[index].start);
    });
}

}  // namespace sim::rigid
