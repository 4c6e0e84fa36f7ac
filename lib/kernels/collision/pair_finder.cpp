#include "kernels/collision/pair_finder.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "kernels/parallel/parallel.hpp"

namespace sim::collision {
namespace {

/// Without hints a box is fattened by this share of its diagonal, so that a jitter causes no search.
constexpr double plain_margin_share = 0.05;
/// Refitting spoils the tree, so it is built anew once each box has moved this often on average.
constexpr std::size_t moves_per_build = 4;
/// The sphere around a box inside a fat AABB lies within √2 times the sphere around that AABB. Growing the
/// AABB by this share of its diagonal covers it, so no pair is missed for lack of a candidate.
constexpr double sphere_growth = 0.21;
/// These sizes share the work out among threads, and do not affect the result.
constexpr std::size_t moved_per_block = 32, items_per_run = 128;

/// As Bounds::overlaps, without a branch: about half of all candidates overlap, in no pattern.
inline bool overlap(const Bounds& a, const Bounds& b) {
    const Vec3 low = max(a.low, b.low), high = min(a.high, b.high);
    return (int{low.x <= high.x} & int{low.y <= high.y} & int{low.z <= high.z}) != 0;
}

}  // namespace

std::span<const Pair> PairFinder::update(std::span<const Bounds> boxes, std::size_t active_count) {
    const auto fatten = [&](std::uint32_t item) {
        return boxes[item].grown(plain_margin_share * length(boxes[item].size()));
    };
    const auto always = [](const auto&...) { return true; };
    return update(boxes, active_count, {fatten, always, always});
}

std::span<const Pair> PairFinder::update(std::span<const Bounds> boxes, std::size_t active_count,
                                         const Hints& hints) {
    assert(active_count <= boxes.size());
    if (boxes.size() != extents_.size() || active_count != active_count_) {
        *this = {};
        active_count_ = active_count;
        extents_.resize(boxes.size());
        fat_aabbs_.resize(boxes.size());
        has_moved_.resize(boxes.size());
    }
    find_moved(boxes, hints);
    if (!moved_.empty()) find_candidates(hints);

    overlaps_.resize(candidates_.size());
    parallel_for(candidates_.size(), 1024, [&](std::size_t index) {
        const Pair& pair = candidates_[index];
        overlaps_[index] = overlap(boxes[pair.a], boxes[pair.b]);
        if (extents_[pair.a] != extents_[pair.b] && overlaps_[index] != 0)
            overlaps_[index] = reaches(pair, boxes, 0, hints);
    });
    pairs_.resize(candidates_.size());
    std::size_t count = 0;
    for (std::size_t index = 0; index < candidates_.size(); ++index) {
        pairs_[count] = candidates_[index];
        count += overlaps_[index];
    }
    pairs_.resize(count);
    return pairs_;
}

void PairFinder::invalidate(std::size_t item) {
    if (item < extents_.size()) extents_[item] = Extent::unknown;
}

/// Returns false if one of the two is unbounded and is clear of the other's box, once that has grown by
/// `growth` times its diagonal.
inline bool PairFinder::reaches(const Pair& pair, std::span<const Bounds> boxes, double growth,
                                const Hints& hints) const {
    if (extents_[pair.a] == extents_[pair.b]) return true;
    const bool is_b_unbounded = extents_[pair.b] == Extent::unbounded;
    const Bounds& box = boxes[is_b_unbounded ? pair.a : pair.b];
    return hints.reaches(is_b_unbounded ? pair.b : pair.a, box.grown(growth * length(box.size())));
}

/// Gives a new fat AABB to each item whose box has left its old one.
void PairFinder::find_moved(std::span<const Bounds> boxes, const Hints& hints) {
    parallel_for(boxes.size(), 1024, [&](std::size_t item) {
        const Bounds& box = boxes[item];
        Bounds& fat = fat_aabbs_[item];
        has_moved_[item] = 0;
        if (extents_[item] == Extent::finite && fat.contains(box.low) && fat.contains(box.high)) return;
        const Extent extent = box.is_empty()    ? Extent::empty
                              : box.is_finite() ? Extent::finite
                                                : Extent::unbounded;
        has_moved_[item] = extent == Extent::finite || extent != extents_[item];
        extents_[item] = extent;
        fat = extent == Extent::finite ? hints.fatten(static_cast<std::uint32_t>(item)) : Bounds{{}, {}};
        assert(extent != Extent::finite || (fat.contains(box.low) && fat.contains(box.high)));
    });
    moved_.clear();
    for (std::uint32_t item = 0; item < boxes.size(); ++item) {
        if (has_moved_[item] != 0) moved_.push_back(item);
    }
}

/// Adds the candidates of an item that has moved. The unbounded items stay out of the tree's search, because
/// every node that held one would overlap everything.
void PairFinder::find_partners(std::uint32_t item, const Hints& hints, std::vector<Pair>& found) const {
    const auto add = [&](std::uint32_t other) {
        // If both have moved, the lesser finds the pair.
        if (has_moved_[other] != 0 && other <= item) return;
        const Pair pair{min(item, other), max(item, other)};
        if (pair.a < active_count_ && reaches(pair, fat_aabbs_, sphere_growth, hints) && hints.can_pair(pair))
            found.push_back(pair);
    };
    if (extents_[item] == Extent::finite) {
        const Bounds& region = fat_aabbs_[item];
        tree_.traverse([&](const Bounds& bounds) { return overlap(region, bounds); },
                       [&](std::uint32_t other) {
                           if (overlap(region, fat_aabbs_[other]) && extents_[other] == Extent::finite)
                               add(other);
                       });
        for (const std::uint32_t other : unbounded_) add(other);
    } else if (extents_[item] == Extent::unbounded) {
        for (std::uint32_t other = 0; other < extents_.size(); ++other) {
            if (extents_[other] != Extent::empty) add(other);
        }
    }
}

void PairFinder::find_candidates(const Hints& hints) {
    moves_since_build_ += moved_.size();
    if (tree_.nodes().empty() || moves_since_build_ > moves_per_build * fat_aabbs_.size()) {
        tree_ = Bvh(fat_aabbs_);
        moves_since_build_ = 0;
    } else {
        tree_.refit(fat_aabbs_);
    }
    std::erase_if(unbounded_, [&](std::uint32_t item) { return has_moved_[item] != 0; });
    for (const std::uint32_t item : moved_) {
        if (extents_[item] == Extent::unbounded) unbounded_.push_back(item);
    }

    const std::size_t blocks = (moved_.size() + moved_per_block - 1) / moved_per_block;
    found_.resize(max(found_.size(), blocks));
    parallel_blocks(moved_.size(), moved_per_block, [&](std::size_t begin, std::size_t end) {
        std::vector<Pair>& found = found_[begin / moved_per_block];
        found.clear();
        for (std::size_t index = begin; index < end; ++index) find_partners(moved_[index], hints, found);
    });
    fresh_.clear();
    for (const std::vector<Pair>& found : std::span(found_).first(blocks))
        fresh_.insert(fresh_.end(), found.begin(), found.end());
    merge_candidates();
}

/// Replaces the candidates of the items that have moved by the fresh ones. One sort of all pairs would run on
/// one thread, so they are kept in runs by their first item, and each run is merged by itself.
void PairFinder::merge_candidates() {
    run_of_.resize(fresh_.size());
    parallel_for(fresh_.size(), 2048,
                 [&](std::size_t index) { run_of_[index] = fresh_[index].a / items_per_run; });
    runs_.resize(fat_aabbs_.size() / items_per_run + 1);
    by_run_.sort(run_of_, runs_.size());

    parallel_for(runs_.size(), 1, [&](std::size_t index) {
        std::vector<Pair>& pairs = runs_[index].pairs;
        std::erase_if(pairs,
                      [&](const Pair& pair) { return (has_moved_[pair.a] | has_moved_[pair.b]) != 0; });
        const auto kept = std::ssize(pairs);
        for (const std::uint32_t pair : by_run_[index]) pairs.push_back(fresh_[pair]);
        std::sort(pairs.begin() + kept, pairs.end());
        std::inplace_merge(pairs.begin(), pairs.begin() + kept, pairs.end());
        assert(std::adjacent_find(pairs.begin(), pairs.end()) == pairs.end());
    });
    std::size_t count = 0;
    for (Run& run : runs_) run.start = std::exchange(count, count + run.pairs.size());
    candidates_.resize(count);
    parallel_for(runs_.size(), 4, [&](std::size_t index) {
        std::ranges::copy(runs_[index].pairs, candidates_.data() + runs_[index].start);
    });
}

}  // namespace sim::collision
