// The broad phase over plain boxes: which pairs of a list of AABBs overlap.
//
// From one step to the next few boxes move far. So each is kept inside a fat AABB, and the pairs of fat AABBs
// that overlap are kept as candidates. Only a box that leaves its fat AABB is looked up in the tree again.
// Every update then tests the candidates by their true boxes, so the result does not depend on the history,
// and its cost is linear in the boxes and the candidates, plus a logarithm for each box that has moved.
#pragma once

#include "kernels/core/function_ref.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/parallel/buckets.hpp"

namespace sim::collision {

/// Two items by index, the lesser first.
struct Pair {
    std::uint32_t a = 0, b = 0;

    std::uint64_t key() const { return std::uint64_t{a} << 32U | b; }
    friend bool operator<(const Pair& left, const Pair& right) { return left.key() < right.key(); }
    bool operator==(const Pair&) const = default;
};

/// Holds only scratch. Keep one from step to step, and give each item the same index each time.
class PairFinder {
public:
    /// Finds the pairs of `boxes` that overlap or touch, in rising order, of which the first is among the
    /// first `active_count`. So the boxes after those, such as colliders', do not pair with each other. A box
    /// may be unbounded, and an empty one pairs with nothing. The number of boxes may change between calls.
    std::span<const Pair> update(std::span<const Bounds> boxes, std::size_t active_count);

    /// What a caller knows beyond the boxes. Threads call these at once.
    struct Hints {
        /// Returns a box around this item's that it should stay in for some steps.
        FunctionRef<Bounds(std::uint32_t item)> fatten;
        /// Returns false for two that never pair.
        FunctionRef<bool(const Pair&)> can_pair;
        /// Returns false if an unbounded item, such as a plane, is clear of a finite box. It may be as coarse
        /// as a test of the sphere around the box.
        FunctionRef<bool(std::uint32_t unbounded, const Bounds& box)> reaches;
    };
    std::span<const Pair> update(std::span<const Bounds> boxes, std::size_t active_count, const Hints& hints);

    /// Call this before an update in which the hints have other answers for the item.
    void invalidate(std::size_t item);

    /// Returns the result of the last update.
    std::span<const Pair> pairs() const { return pairs_; }

private:
    enum class Extent : std::uint8_t { unknown, finite, unbounded, empty };

    /// The candidates whose first items lie in one range of indices.
    struct Run {
        std::vector<Pair> pairs;
        std::size_t start = 0;  ///< the place of the first in `candidates_`
    };

    void find_moved(std::span<const Bounds> boxes, const Hints& hints);
    void find_partners(std::uint32_t item, const Hints& hints, std::vector<Pair>& found) const;
    void find_candidates(const Hints& hints);
    void merge_candidates();
    bool reaches(const Pair& pair, std::span<const Bounds> boxes, double growth, const Hints& hints) const;

    std::size_t active_count_ = 0;
    // These three have an entry for each item.
    std::vector<Extent> extents_;
    std::vector<Bounds> fat_aabbs_;        ///< a point stands in for a box that is not finite
    std::vector<std::uint8_t> has_moved_;  ///< whether the fat AABB is new in this update

    std::vector<std::uint32_t> moved_, unbounded_;
    Bvh tree_;  ///< holds the fat AABBs
    std::size_t moves_since_build_ = 0;
    std::vector<std::vector<Pair>> found_;  ///< the new candidates of each block of `moved_`
    std::vector<Pair> fresh_;               ///< the new candidates of all blocks
    std::vector<std::uint32_t> run_of_;
    Buckets by_run_;
    std::vector<Run> runs_;
    std::vector<Pair> candidates_, pairs_;
    std::vector<std::uint8_t> overlaps_;  ///< has an entry for each candidate
};

}  // namespace sim::collision
