#include "kernels/rods/hair/hair_search.hpp"

#include <algorithm>

#include "kernels/geometry/search/bvh.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::rods {
namespace {

/// A leaf is tried against so many others, and its share of so many more. Only dense hair has more around it,
/// and would otherwise cost the square of its strands.
constexpr std::size_t leaves_met = 10, more_leaves_met = 60'000;

}  // namespace

void HairSearch::build(std::span<const HairNode> nodes) {
    std::vector<std::uint32_t> segments;
    std::vector<Vec3> middles;
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        if (nodes[node].first_to_touch == 0) continue;
        segments.push_back(node);
        middles.push_back(mix(nodes[node].position, nodes[node + 1].position, 0.5F).as<double>());
    }
    const Bvh bvh = tree_of_points(middles, lane_count, Bvh::Split::full_leaves);
    const std::span<const Bvh::Node> all = bvh.nodes();
    firsts_.resize(batches_for(segments.size()));
    tree_.most_leaves_met = static_cast<int>(leaves_met + more_leaves_met / firsts_.size());
    tree_.leaves.resize(firsts_.size());
    tree_.leaf_nodes.resize(firsts_.size());
    tree_.nodes.resize(all.size());
    tree_.bounds.resize(all.size());
    for (auto index = static_cast<std::uint32_t>(all.size()); index-- > 0;) {
        const auto [bounds, first, count] = all[index];
        const auto leaf = static_cast<std::uint32_t>(first / lane_count);
        tree_.nodes[index] =
            count > 0 ? HairTree::Node{0, leaf} : HairTree::Node{first, tree_.nodes[first + 1].last_leaf};
        if (count == 0) continue;
        tree_.leaf_nodes[leaf] = index;
        tree_.leaves[leaf].count = count;
        for (std::uint32_t lane = 0; lane < lane_count; ++lane)
            firsts_[leaf][lane] = segments[bvh.items()[first + min(lane, count - 1)]];
    }
}

void HairSearch::find(std::span<const HairNode> nodes, float stray, std::vector<HairTouch>& touches) {
    parallel_for(firsts_.size(), 256, [&](std::size_t leaf) {
        fill_hair_leaf(nodes, firsts_[leaf], stray, tree_.leaves[leaf], tree_.bounds[tree_.leaf_nodes[leaf]]);
    });
    refit_hair_tree(tree_);
    collect(firsts_.size(), 128, touches, [&](std::size_t leaf, std::vector<HairTouch>& found) {
        Lane<DeepestTouches> deepest;
        find_hair_touches(tree_, static_cast<std::uint32_t>(leaf), stray, deepest);
        for (const DeepestTouches& of_segment : deepest)
            found.insert(found.end(), of_segment.touches.begin(),
                         of_segment.touches.begin() + static_cast<std::ptrdiff_t>(of_segment.count));
    });
}

}  // namespace sim::rods
