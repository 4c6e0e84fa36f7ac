// Finds the segments of hair that may come to touch in an interval, eight against eight.
//
// The tree is over the segments' middles as a step begins. Its volumes bound where segments are and how they
// move apart, so only their motion against each other counts.
#pragma once

#include <span>
#include <vector>

#include "kernels/parallel/lane_arrays.hpp"

namespace sim::rods {

/// A node of any hair of an island, and the segment after it.
struct HairNode {
    Vec3f position;  ///< m from a place near the hair
    float radius = 0;
    Vec3f move;  ///< m at its present velocity, as far as contacts look ahead
    /// The first node after it whose segment its own can touch; zero if it has no segment.
    std::uint32_t first_to_touch = 0;
};

/// Two segments that are kept apart, by their first nodes in rising order.
using HairPair = std::array<std::uint32_t, 2>;

struct HairTouch {
    HairPair nodes{};
    Vec2f along;    ///< the shares of the way along each
    Vec3f normal;   ///< toward the first
    float gap = 0;  ///< m; negative if they overlap, or have passed through each other
    Vec3f force;    ///< N on the first
};

/// What a contact hands on to the next interval.
struct HairSide {
    using Scalar = float;
    Vec3f normal, force;
};

/// Upper bounds on where some segments are and how they move: x, y, z and a zero, and then the same negated.
struct alignas(32) HairBounds {
    Lane<float> place, move;
};

/// The segments of a leaf of the tree. Idle lanes repeat the last.
struct alignas(32) HairLeaf {
    VectorLanes start, edge, move, edge_move;
    Lane<float> radius;
    Lane<std::int32_t> nodes, firsts_to_touch;
    std::uint32_t count = 0;
};

/// The touches of one segment that would go deepest, the deepest first.
struct DeepestTouches {
    static constexpr std::size_t most = 2;
    std::array<HairTouch, most> touches;
    std::array<float, most> depths{-std::numeric_limits<float>::infinity(),
                                   -std::numeric_limits<float>::infinity()};
    std::size_t count = 0;

    void offer(const HairTouch& touch, float depth) {
        if (depth <= depths.back()) return;
        count = min(count + 1, most);
        std::size_t place = most - 1;
        for (; place > 0 && depths[place - 1] < depth; --place) {
            touches[place] = touches[place - 1];
            depths[place] = depths[place - 1];
        }
        touches[place] = touch;
        depths[place] = depth;
    }
};

/// The tree as the search reads it.
struct HairTree {
    struct Node {
        std::uint32_t first_child = 0;  ///< zero for a leaf
        std::uint32_t last_leaf = 0;    ///< under it
    };

    std::vector<Node> nodes;
    std::vector<HairBounds> bounds;  ///< by node
    std::vector<HairLeaf> leaves;
    std::vector<std::uint32_t> leaf_nodes;
    int most_leaves_met = 0;  ///< by each, the nearest in the tree first
};

// In hair_search_simd.cpp. Paths may be off by `stray` metres.
/// Fills a leaf and its bounds with the segments that begin at `firsts`.
void fill_hair_leaf(std::span<const HairNode> nodes, const Lane<std::uint32_t>& firsts, float stray,
                    HairLeaf& leaf, HairBounds& bounds);
void refit_hair_tree(HairTree& tree);
/// Offers each segment of a leaf its touches with those of that leaf and of later ones.
void find_hair_touches(const HairTree& tree, std::uint32_t leaf, float stray, Lane<DeepestTouches>& deepest);

/// Adds those of these contacts that last, as they are now: on the next segments if they have slid there.
void recall_hair_touches(std::span<const HairNode> nodes, std::span<const HairPair> pairs,
                         std::span<const HairSide> sides, float stray, std::vector<HairTouch>& touches);

class HairSearch {
public:
    void build(std::span<const HairNode> nodes);
    /// The nodes are those that it was built for, wherever they have gone.
    void find(std::span<const HairNode> nodes, float stray, std::vector<HairTouch>& touches);

private:
    HairTree tree_;
    std::vector<Lane<std::uint32_t>> firsts_;  ///< by leaf: the first nodes of its segments
};

}  // namespace sim::rods
