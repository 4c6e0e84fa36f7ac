// The bounding volume hierarchy, over any items that have bounds: triangles, edges, bodies. It is searched by
// a box, from a point, along a path, or against another tree. Those who bound their items by more than a box,
// such as a box that moves, keep those volumes in an array beside the nodes and bring their own test.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "kernels/geometry/search/bounds.hpp"

namespace sim {

/// A ball that moves from `from` to `from + path`. With no radius it is a segment.
struct BallPath {
    Vec3 from, path;
    double radius = 0;

    /// A fraction of the path before which the ball is clear of the box, given that it is until `fraction`.
    /// The box lies behind its tangent planes, so the ball can leap to the nearest one; a second leap tells
    /// most boxes that it only passes.
    double clear_until(const Bounds& box, double fraction, double last) const {
        for (int leap = 0; leap < 2 && fraction <= last; ++leap) {
            const Vec3 center = from + path * fraction, offset = center - clamp(center, box.low, box.high);
            const double squared = squared_length(offset), approach = -dot(offset, path);
            if (squared <= square(radius)) break;
            if (!(approach > 0)) return infinity;
            fraction += (squared - radius * sqrt(squared)) / approach;
        }
        return fraction;
    }
};

class Bvh {
public:
    /// A leaf holds items()[first] up to items()[first + count]. Any other node has a count of 0, and its
    /// children are nodes `first` and `first + 1`.
    struct Node {
        Bounds bounds;
        std::uint32_t first = 0;
        std::uint32_t count = 0;
    };

    /// How the items of a node are divided between its children.
    enum class Split {
        surface_area,  ///< so that a search is cheapest
        full_leaves,   ///< after a power of two, so that leaves of such a size fill the lanes of a vector
    };

    Bvh() = default;
    /// The tree depends on the bounds alone, not on the number of threads.
    explicit Bvh(std::span<const Bounds> item_bounds, std::uint32_t leaf_size = 4,
                 Split split = Split::surface_area);

    /// Keeps the tree and takes new bounds for the same items.
    void refit(std::span<const Bounds> item_bounds);

    /// The root comes first, and a node before its children. Empty if there are no items.
    std::span<const Node> nodes() const { return nodes_; }
    std::span<const std::uint32_t> items() const { return items_; }

    /// Calls `visit(item)` for the items of each leaf that is reached through nodes for whose bounds
    /// `enter(bounds)` is true.
    template <class Enter, class Visit>
    void traverse(const Enter& enter, const Visit& visit) const {
        traverse(OwnBounds{nodes_.data()}, enter, visit);
    }

    /// The same, with `bounds_of(index)` in place of the bounds of each node.
    template <class BoundsOf, class Enter, class Visit>
    void traverse(const BoundsOf& bounds_of, const Enter& enter, const Visit& visit) const {
        std::uint32_t stack[max_depth + 1];
        int size = 0;
        if (!nodes_.empty()) stack[size++] = 0;
        while (size > 0) {
            const Node& node = nodes_[stack[--size]];
            if (!enter(bounds_of(stack[size]))) continue;
            for (std::uint32_t i = 0; i < node.count; ++i) visit(items_[node.first + i]);
            if (node.count > 0) continue;
            stack[size++] = node.first + 1;
            stack[size++] = node.first;
        }
    }

    /// Visits every item whose bounds overlap `region`, and others that share its leaf.
    template <class Visit>
    void for_each_near(const Bounds& region, const Visit& visit) const {
        traverse([&](const Bounds& bounds) { return bounds.overlaps(region); }, visit);
    }

    /// Visits the items of the leaves within the root of `squared_reach` from `point`, nearer ones first.
    /// `visit(item)` may lower `squared_reach` as it finds things.
    template <class Visit>
    void for_each_within(const Vec3& point, const double& squared_reach, const Visit& visit) const {
        for_each_within(OwnBounds{nodes_.data()}, point, squared_reach, visit);
    }

    /// The same, with `bounds_of(index)` in place of the bounds of each node.
    template <class BoundsOf, class Visit>
    void for_each_within(const BoundsOf& bounds_of, const Vec3& point, const double& squared_reach,
                         const Visit& visit) const {
        const auto squared_distance = [&](std::uint32_t node, double /*of_parent*/) {
            return bounds_of(node).squared_distance_to(point);
        };
        traverse_in_order(squared_distance, 0, squared_reach, visit);
    }

    /// Visits the items of the leaves that the ball may touch between two fractions of its path, earlier ones
    /// first. `visit(item)` may lower `last` as it finds things.
    template <class BoundsOf, class Visit>
    void for_each_along(const BoundsOf& bounds_of, const BallPath& ball, double first, const double& last,
                        const Visit& visit) const {
        const auto entry = [&](std::uint32_t node, double of_parent) {
            return ball.clear_until(bounds_of(node), of_parent, last);
        };
        traverse_in_order(entry, first, last, visit);
    }

    /// Calls `visit(leaf, other_leaf)` for the pairs of leaves that overlap, in the order of the items of
    /// this tree and then of `other`. Only the nodes of this tree for which `enter(node)` is true take part,
    /// and `test_for(node)` returns a function that tells whether a node of `other` overlaps that one.
    ///
    /// Both trees are descended together. Each node hands its children the front of `other`'s nodes that it
    /// overlaps, so no leaf has to start from the root.
    template <class Enter, class TestFor, class Visit>
    void for_each_pair(const Bvh& other, const Enter& enter, const TestFor& test_for,
                       const Visit& visit) const {
        if (nodes_.empty() || other.nodes_.empty()) return;
        struct Entry {
            std::uint32_t node, begin, end;  ///< its parent's front lies between these places in `fronts`
        };
        std::vector<std::uint32_t> fronts{0};
        Entry stack[max_depth + 1];
        int size = 0;
        stack[size++] = {0, 0, 1};
        while (size > 0) {
            const auto [index, begin, end] = stack[--size];
            if (!enter(index)) continue;
            if (fronts.size() < end + 2 * (end - begin)) fronts.resize(2 * (end + 2 * (end - begin)));
            const auto overlaps = test_for(index);
            std::uint32_t next_end = end;
            bool is_above_leaves = false;
            const auto offer = [&](std::uint32_t candidate) {
                fronts[next_end] = candidate;
                next_end += overlaps(candidate) ? 1 : 0;
            };
            for (std::uint32_t place = begin; place < end; ++place) {
                const Node& theirs = other.nodes_[fronts[place]];
                offer(theirs.count > 0 ? fronts[place] : theirs.first);
                if (theirs.count > 0) continue;
                offer(theirs.first + 1);
                is_above_leaves = is_above_leaves || other.nodes_[theirs.first].count == 0 ||
                                  other.nodes_[theirs.first + 1].count == 0;
            }
            if (next_end == end) continue;
            const Node& node = nodes_[index];
            if (node.count == 0) {
                stack[size++] = {node.first + 1, end, next_end};
                stack[size++] = {node.first, end, next_end};
            } else if (is_above_leaves) {
                stack[size++] = {index, end, next_end};
            } else {
                for (std::uint32_t place = end; place < next_end; ++place) visit(index, fronts[place]);
            }
        }
    }

private:
    static constexpr int max_depth = 64;

    struct OwnBounds {
        const Node* nodes;
        const Bounds& operator()(std::uint32_t node) const { return nodes[node].bounds; }
    };

    /// Visits the leaves whose key is at most `limit`, the child with the lower `key_of(node, parent's key)`
    /// first.
    template <class KeyOf, class Visit>
    SIM_INLINE void traverse_in_order(const KeyOf& key_of, double least, const double& limit,
                                      const Visit& visit) const {
        struct Entry {
            std::uint32_t node;
            double key;
        };
        Entry stack[max_depth + 1];
        int size = 0;
        if (!nodes_.empty()) stack[size++] = {0, key_of(0, least)};
        while (size > 0) {
            for (Entry entry = stack[--size]; entry.key <= limit;) {
                const Node& node = nodes_[entry.node];
                for (std::uint32_t i = 0; i < node.count; ++i) visit(items_[node.first + i]);
                if (node.count > 0) break;
                Entry later{node.first + 1, key_of(node.first + 1, entry.key)};
                entry = {node.first, key_of(node.first, entry.key)};
                if (later.key < entry.key) std::swap(entry, later);
                stack[size] = later;
                size += int{later.key <= limit};
            }
        }
    }

    std::vector<Node> nodes_;
    std::vector<std::uint32_t> items_;
};

Bvh tree_of_points(std::span<const Vec3> points, std::uint32_t leaf_size = 4,
                   Bvh::Split split = Bvh::Split::surface_area);

}  // namespace sim
