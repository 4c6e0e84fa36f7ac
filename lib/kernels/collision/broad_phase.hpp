// The pairs that may touch during a step.
#pragma once

#include "kernels/collision/swept_body.hpp"
#include "kernels/core/step.hpp"
#include "kernels/parallel/buckets.hpp"

namespace sim::collision {

/// Around a swept body's way through the step, at its present velocities.
Bounds swept_bounds(const SweptBody& swept_body, const Step& step);

/// Keeps fat AABBs around each swept body and the list of those that overlap, and searches again only for
/// swept bodies that leave theirs. All of it is scratch: `may_touch` decides the same whatever the history.
class BroadPhase {
public:
    /// The pairs in `excluded` never collide.
    BroadPhase(std::vector<Pair> excluded, std::size_t collider_count);

    void update(std::span<const SweptBody> swept_bodies, const Step& step);

    /// Those that may touch, in order.
    std::span<const Pair> near_pairs() const { return near_; }
    /// By swept body.
    std::span<const Bounds> swept() const { return swept_; }

    /// Whether the two come near each other by their bounds.
    bool may_touch(const Pair& pair, std::span<const SweptBody> swept_bodies) const;

private:
    /// The candidates of some first swept bodies in a row.
    struct Run {
        std::vector<Pair> pairs;
        std::size_t start = 0;
    };

    void sweep_bounds(std::span<const SweptBody> swept_bodies, const Step& step);
    void find_candidates(std::span<const SweptBody> swept_bodies);
    void update_tree();
    void find_partners(std::uint32_t swept_body, std::span<const SweptBody> swept_bodies,
                       std::vector<Pair>& found) const;
    void merge_found(std::size_t blocks);

    std::vector<Pair> excluded_;
    std::vector<Pose> collider_poses_;     ///< at the last search, from the last collider backward
    std::vector<Bounds> swept_;            ///< around each swept body's path through the step
    std::vector<Bounds> fat_aabbs_;        ///< around `swept_`, for several steps; a point if that has no end
    std::vector<std::uint8_t> has_moved_;  ///< whether `fat_aabbs_` is new in this step
    std::vector<std::uint32_t> moved_;
    std::vector<std::uint32_t> unbounded_;  ///< swept bodies without finite bounds, such as planes
    Bvh tree_;
    std::size_t moves_since_build_ = 0;
    std::vector<Run> runs_;
    std::vector<Pair> candidates_;       ///< of all runs
    std::vector<std::uint8_t> is_near_;  ///< by candidate
    std::vector<Pair> near_;
    std::vector<std::vector<Pair>> found_;  ///< by block of leavers
    std::vector<Pair> fresh_;               ///< of all blocks
    std::vector<std::uint32_t> run_of_;
    Buckets by_run_;
};

}  // namespace sim::collision
