#include "kernels/collision/broad_phase.hpp"

#include <algorithm>
#include <utility>

#include "kernels/parallel/parallel.hpp"

namespace sim::collision {
namespace {

constexpr double fat_margin_share = 0.1;  // of a body's size, on every side
constexpr double fat_steps = 4;           // ahead of a swept body
/// Refitting spoils the tree, so it is built anew once each swept body has left its bounds this often on
/// average.
constexpr std::size_t moves_per_build = 4;
constexpr std::size_t moved_per_block = 32, bodies_per_run = 128;

/// Whether a box comes near a collider that has no end. Any may, if the collider moves.
bool is_near_unbounded(const Bounds& bounds, const SweptBody& unbounded) {
    if (!unbounded.is_at_rest) return true;
    const Vec3 middle = unbounded.pose.to_local(bounds.center()), half = bounds.size() / 2;
    return std::ranges::any_of(unbounded.shape->parts, [&](const Part& part) {
        const SurfaceDistance found = part.solid->distance_to(middle, length(half));
        if (part.kind != Part::Kind::plane) return found.distance <= length(half);
        return found.distance <= dot(half, abs(rotate(unbounded.pose.rotation, found.normal)));
    });
}

}  // namespace

Bounds swept_bounds(const SweptBody& swept_body, const Step& step) {
    const CollisionShape& shape = *swept_body.shape;
    const double turn = swept_body.spin_rate * step.duration;
    Bounds bounds;
    if (swept_body.is_collider) {
        bounds = shape.bounds.placed(swept_body.pose);
        if (!bounds.is_finite()) return Bounds::everything();
        bounds = bounds.grown(min(turn, 2.0) * length(max(abs(bounds.low - swept_body.center),
                                                          abs(bounds.high - swept_body.center))));
        bounds = bounds.grown(swept_body.deformation_speed() * step.duration);
    } else {
        bounds = Bounds{swept_body.center, swept_body.center}.grown(shape.reach);
        if (shape.swing > 0) {
            const Bounds turning = shape.bounds.placed(swept_body.pose).grown(turn * shape.swing);
            bounds = bounds.shared_with(turning);
        }
        bounds = bounds.grown(0.5 * skin_share * shape.size);
    }
    const Vec3 shift = swept_body.velocity * step.duration;
    const Vec3 fall = swept_body.is_collider ? Vec3{} : step.gravity * square(step.duration);
    return {bounds.low + min(shift, Vec3{}) + min(fall, Vec3{}),
            bounds.high + max(shift, Vec3{}) + max(fall, Vec3{})};
}

BroadPhase::BroadPhase(std::vector<Pair> excluded, std::size_t collider_count)
    : excluded_(std::move(excluded)), collider_poses_(collider_count) {
    std::sort(excluded_.begin(), excluded_.end());
}

bool BroadPhase::may_touch(const Pair& pair, std::span<const SweptBody> swept_bodies) const {
    if (!swept_[pair.a].overlaps(swept_[pair.b])) return false;
    return swept_[pair.b].high.x < infinity || is_near_unbounded(swept_[pair.a], swept_bodies[pair.b]);
}

void BroadPhase::sweep_bounds(std::span<const SweptBody> swept_bodies, const Step& step) {
    swept_.resize(swept_bodies.size());
    fat_aabbs_.resize(swept_bodies.size());
    has_moved_.resize(swept_bodies.size());
    parallel_for(swept_bodies.size(), 256, [&](std::size_t index) {
        const SweptBody& swept_body = swept_bodies[index];
        const Bounds swept = swept_[index] = swept_bounds(swept_body, step);
        Bounds& fat = fat_aabbs_[index];
        if (swept_body.is_collider && !swept.is_finite()) {
            Pose& seen = collider_poses_[swept_bodies.size() - 1 - index];
            has_moved_[index] = fat.is_empty() || !swept_body.is_at_rest || seen != swept_body.pose;
            seen = swept_body.pose;
            fat = {swept_body.center, swept_body.center};
            return;
        }
        has_moved_[index] = !fat.contains(swept.low) || !fat.contains(swept.high);
        if (!has_moved_[index]) return;
        const Vec3 ahead = swept_body.velocity * (fat_steps * step.duration);
        fat = swept.grown(swept_body.is_collider ? 0 : fat_margin_share * swept_body.shape->size);
        fat = {fat.low + min(ahead, Vec3{}), fat.high + max(ahead, Vec3{})};
    });
    moved_.clear();
    unbounded_.clear();
    for (std::uint32_t index = 0; index < swept_bodies.size(); ++index) {
        if (has_moved_[index]) moved_.push_back(index);
    }
    for (auto index = static_cast<std::uint32_t>(swept_bodies.size() - collider_poses_.size());
         index < swept_bodies.size(); ++index) {
        if (swept_[index].high.x == infinity) unbounded_.push_back(index);
    }
}

void BroadPhase::update_tree() {
    moves_since_build_ += moved_.size();
    if (tree_.nodes().empty() || moves_since_build_ > moves_per_build * fat_aabbs_.size()) {
        tree_ = Bvh(fat_aabbs_);
        moves_since_build_ = 0;
    } else {
        tree_.refit(fat_aabbs_);
    }
}

void BroadPhase::find_partners(std::uint32_t swept_body, std::span<const SweptBody> swept_bodies,
                               std::vector<Pair>& found) const {
    const auto add = [&](std::uint32_t other) {
        const Pair pair{min(swept_body, other), max(swept_body, other)};
        if (!std::binary_search(excluded_.begin(), excluded_.end(), pair)) found.push_back(pair);
    };
    const auto is_unbounded = [&](std::uint32_t index) {
        return swept_bodies[index].is_collider && swept_[index].high.x == infinity;
    };
    if (is_unbounded(swept_body)) {
        for (std::uint32_t body = 0; !swept_bodies[body].is_collider; ++body) {
            if (is_near_unbounded(fat_aabbs_[body], swept_bodies[swept_body])) add(body);
        }
        return;
    }
    const Bounds& region = fat_aabbs_[swept_body];
    tree_.for_each_near(region, [&](std::uint32_t other) {
        // Of two that have both left, the lesser finds the pair.
        if ((has_moved_[other] && other <= swept_body) || !region.overlaps(fat_aabbs_[other])) return;
        if (!swept_bodies[min(swept_body, other)].is_collider && !is_unbounded(other)) add(other);
    });
    if (swept_bodies[swept_body].is_collider) return;
    for (const std::uint32_t other : unbounded_) {
        if (!has_moved_[other] && is_near_unbounded(region, swept_bodies[other])) add(other);
    }
}

void BroadPhase::update(std::span<const SweptBody> swept_bodies, const Step& step) {
    sweep_bounds(swept_bodies, step);
    if (!moved_.empty()) find_candidates(swept_bodies);
    is_near_.resize(candidates_.size());
    parallel_for(candidates_.size(), 1024,
                 [&](std::size_t index) { is_near_[index] = may_touch(candidates_[index], swept_bodies); });
    near_.resize(candidates_.size());
    std::size_t count = 0;
    for (std::size_t index = 0; index < candidates_.size(); ++index) {
        near_[count] = candidates_[index];
        count += is_near_[index];
    }
    near_.resize(count);
}

void BroadPhase::find_candidates(std::span<const SweptBody> swept_bodies) {
    update_tree();

    const std::size_t blocks = (moved_.size() + moved_per_block - 1) / moved_per_block;
    found_.resize(max(found_.size(), blocks));
    parallel_blocks(moved_.size(), moved_per_block, [&](std::size_t begin, std::size_t end) {
        std::vector<Pair>& found = found_[begin / moved_per_block];
        found.clear();
        for (std::size_t index = begin; index < end; ++index)
            find_partners(moved_[index], swept_bodies, found);
    });
    merge_found(blocks);
}

/// Each run of first swept bodies is merged by itself.
void BroadPhase::merge_found(std::size_t blocks) {
    fresh_.clear();
    for (const std::vector<Pair>& found : std::span(found_).first(blocks))
        fresh_.insert(fresh_.end(), found.begin(), found.end());
    run_of_.resize(fresh_.size());
    parallel_for(fresh_.size(), 2048,
                 [&](std::size_t index) { run_of_[index] = fresh_[index].a / bodies_per_run; });
    runs_.resize(fat_aabbs_.size() / bodies_per_run + 1);
    by_run_.sort(run_of_, runs_.size());

    parallel_for(runs_.size(), 1, [&](std::size_t index) {
        Run& run = runs_[index];
        std::erase_if(run.pairs,
                      [&](const Pair& pair) { return (has_moved_[pair.a] | has_moved_[pair.b]) != 0; });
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

}  // namespace sim::collision
