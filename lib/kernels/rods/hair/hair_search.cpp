#include "kernels/rods/hair/hair_search.hpp"

#include <algorithm>

#include "kernels/parallel/collect.hpp"

namespace sim::rods {
namespace {

/// A leaf is tried against no more than so many of those after it, the nearest in the tree first. Only very
/// dense hair has more around it, and would otherwise cost the square of its strands.
constexpr int most_leaves_met = 12;

using Four = std::array<float, 4>;

void raise_to(Four& bounds, const Four& other) {
    for (std::size_t k = 0; k < 4; ++k) bounds[k] = max(bounds[k], other[k]);
}

void raise_to(HairBounds& bounds, const HairBounds& other) {
    raise_to(bounds.high, other.high);
    raise_to(bounds.move_high, other.move_high);
    raise_to(bounds.low_negated, other.low_negated);
    raise_to(bounds.move_low_negated, other.move_low_negated);
}

HairBounds bounds_of_node(const HairNode& node, float margin) {
    const auto four = [](const Vec3f& vector, float more) {
        return Four{vector.x + more, vector.y + more, vector.z + more, 0};
    };
    return {four(node.position, margin), four(node.move, 0), four(-node.position, margin),
            four(-node.move, 0)};
}

bool may_meet(const HairBounds& one, const HairBounds& other) {
    bool is_apart = false;
    for (std::size_t k = 0; k < 3; ++k) {
        is_apart |=
            one.high[k] + other.low_negated[k] + max(0.0F, one.move_high[k] + other.move_low_negated[k]) < 0;
        is_apart |=
            other.high[k] + one.low_negated[k] + max(0.0F, other.move_high[k] + one.move_low_negated[k]) < 0;
    }
    return !is_apart;
}

}  // namespace

void HairSearch::build(std::span<const HairNode> nodes) {
    segments_.clear();
    std::vector<Vec3> middles;
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        if (nodes[node].first_to_touch == 0) continue;
        segments_.push_back(node);
        middles.push_back(mix(nodes[node].position, nodes[node + 1].position, 0.5F).as<double>());
    }
    tree_ = tree_of_points(middles, lane_count, Bvh::Split::full_leaves);
    const std::span<const Bvh::Node> all = tree_.nodes();
    leaf_nodes_.clear();
    for (std::uint32_t index = 0; index < all.size(); ++index) {
        if (all[index].count > 0) leaf_nodes_.push_back(index);
    }
    std::ranges::sort(leaf_nodes_, {}, [&](std::uint32_t index) { return all[index].first; });
    last_leaf_.resize(all.size());
    for (std::uint32_t leaf = 0; leaf < leaf_nodes_.size(); ++leaf) last_leaf_[leaf_nodes_[leaf]] = leaf;
    for (std::size_t index = all.size(); index-- > 0;) {
        if (all[index].count == 0)
            last_leaf_[index] = max(last_leaf_[all[index].first], last_leaf_[all[index].first + 1]);
    }
    leaves_.resize(leaf_nodes_.size());
    bounds_.resize(all.size());
}

void HairSearch::fill_leaf(std::span<const HairNode> nodes, std::size_t leaf, float stray) {
    const Bvh::Node& of_tree = tree_.nodes()[leaf_nodes_[leaf]];
    HairLeaf& own = leaves_[leaf];
    HairBounds& bounds = bounds_[leaf_nodes_[leaf]];
    own.count = of_tree.count;
    for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
        const std::uint32_t node = segments_[tree_.items()[of_tree.first + min(lane, own.count - 1)]];
        const HairNode &from = nodes[node], &to = nodes[node + 1];
        own.start.set(lane, from.position);
        own.edge.set(lane, to.position - from.position);
        own.move.set(lane, from.move);
        own.edge_move.set(lane, to.move - from.move);
        own.radius[lane] = from.radius;
        own.nodes[lane] = static_cast<std::int32_t>(node);
        own.firsts_to_touch[lane] = static_cast<std::int32_t>(from.first_to_touch);
        if (lane == 0) bounds = bounds_of_node(from, 0);
        for (const HairNode* end : {&from, &to})
            raise_to(bounds, bounds_of_node(*end, from.radius + stray / 2));
    }
}

void HairSearch::find(std::span<const HairNode> nodes, float stray, std::vector<HairTouch>& touches) {
    const std::span<const Bvh::Node> all = tree_.nodes();
    parallel_for(leaves_.size(), 256, [&](std::size_t leaf) { fill_leaf(nodes, leaf, stray); });
    for (std::size_t index = all.size(); index-- > 0;) {
        if (all[index].count == 0)
            raise_to(bounds_[index] = bounds_[all[index].first], bounds_[all[index].first + 1]);
    }
    collect(leaves_.size(), 128, touches, [&](std::size_t leaf, std::vector<HairTouch>& found) {
        const HairBounds& own = bounds_[leaf_nodes_[leaf]];
        Lane<DeepestTouches> deepest;
        int met = 0;

        std::array<std::uint32_t, 128> stack{0};
        for (std::size_t size = 1; size > 0 && met < most_leaves_met;) {
            const std::uint32_t index = stack[--size];
            if (last_leaf_[index] < leaf || !may_meet(own, bounds_[index])) continue;
            if (all[index].count > 0) {
                find_hair_touches(leaves_[leaf], leaves_[last_leaf_[index]], bounds_[index], stray, deepest);
                ++met;
            } else {
                stack[size++] = all[index].first + 1;
                stack[size++] = all[index].first;
            }
        }
        for (const DeepestTouches& of_segment : deepest)
            found.insert(found.end(), of_segment.touches.begin(),
                         of_segment.touches.begin() + static_cast<std::ptrdiff_t>(of_segment.count));
    });
}

}  // namespace sim::rods
