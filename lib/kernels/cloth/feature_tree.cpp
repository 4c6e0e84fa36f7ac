#include "kernels/cloth/feature_tree.hpp"

#include "kernels/cloth/collect.hpp"

namespace sim::cloth {
namespace {

constexpr std::size_t leaf_grain = 32;

template <std::size_t Corners>
void build_tree(std::span<const Vec3> rest, FeatureTree<Corners>& tree) {
    std::vector<Bounds> bounds(tree.features.size());
    for (std::size_t index = 0; index < bounds.size(); ++index) {
        for (const std::uint32_t particle : tree.features[index]) bounds[index].add(rest[particle]);
    }
    tree.bvh = Bvh(bounds, lane_count);
    for (std::uint32_t node = 0; node < tree.bvh.nodes().size(); ++node) {
        tree.leaf_of.push_back(static_cast<std::uint32_t>(tree.node_of.size()));
        if (tree.bvh.nodes()[node].count > 0) tree.node_of.push_back(node);
    }
    tree.sweeps.resize(tree.leaf_of.size());
    tree.leaves.resize(tree.node_of.size());
}

template <std::size_t Corners>
void refit_tree(const Paths& paths, std::uint32_t first, FeatureTree<Corners>& tree) {
    const auto nodes = tree.bvh.nodes();
    parallel_for(tree.leaves.size(), 4 * leaf_grain, [&](std::size_t index) {
        const Bvh::Node& node = nodes[tree.node_of[index]];
        FeatureLeaf<Corners>& leaf = tree.leaves[index];
        Sweep sweep;
        leaf.count = node.count;
        for (std::size_t lane = 0; lane < node.count; ++lane) {
            const auto& feature = tree.features[tree.bvh.items()[node.first + lane]];
            for (std::size_t corner = 0; corner < Corners; ++corner) {
                const std::uint32_t particle = first + feature[corner];
                const Vec3 start = paths.start[particle] - paths.origin, move = paths.move[particle];
                sweep.add({{start, start}, {move, move}, paths.is_fresh[particle] != 0});
                leaf.particles[corner][lane] = static_cast<std::int32_t>(particle);
#pragma GCC unroll 3
                for (int axis = 0; axis < 3; ++axis) {
                    leaf.start[corner][axis][lane] = static_cast<float>(start[axis]);
                    leaf.end[corner][axis][lane] = static_cast<float>(start[axis] + move[axis]);
                }
            }
        }
        tree.sweeps[tree.node_of[index]] = sweep;
    });
    for (std::size_t node = nodes.size(); node-- > 0;) {
        if (nodes[node].count > 0) continue;
        tree.sweeps[node] = tree.sweeps[nodes[node].first];
        tree.sweeps[node].add(tree.sweeps[nodes[node].first + 1]);
    }
}

/// Calls `visit(leaf)` for each leaf under `node` that `sweep` may meet.
template <std::size_t Corners, class Visit>
void visit_leaves(const FeatureTree<Corners>& tree, std::uint32_t node, const Sweep& sweep, double radius,
                  const Visit& visit) {
    if (!sweep.may_meet(tree.sweeps[node], radius)) return;
    const Bvh::Node& found = tree.bvh.nodes()[node];
    if (found.count > 0) return visit(tree.leaves[tree.leaf_of[node]]);
    visit_leaves(tree, found.first, sweep, radius, visit);
    visit_leaves(tree, found.first + 1, sweep, radius, visit);
}

template <std::size_t First, std::size_t Second>
void pair_trees(const FeatureTree<First>& one, const FeatureTree<Second>& other, double radius,
                std::vector<FeaturePair>& pairs) {
    if (!one.sweeps.front().may_meet(other.sweeps.front(), radius)) return;
    collect(one.leaves.size(), leaf_grain, pairs, [&](std::size_t index, std::vector<FeaturePair>& found) {
        const FeatureLeaf<First>& leaf = one.leaves[index];
        visit_leaves(other, 0, one.sweeps[one.node_of[index]], radius, [&](const FeatureLeaf<Second>& near) {
            if constexpr (First == Second) {
                if (&one == &other && &near < &leaf) return;
            }
            add_near_pairs(leaf, near, static_cast<float>(radius), found);
        });
    });
}

}  // namespace

FeatureTrees::FeatureTrees(const Model& model) {
    for (std::uint32_t particle = 0; particle < model.particle_count(); ++particle) {
        if (model.mass[particle] > 0) vertices_.features.push_back({particle});
    }
    for (const Edge& edge : model.edges) edges_.features.push_back(edge.particles);
    for (const Element& element : model.elements) triangles_.features.push_back(element.particles);
    build_tree(model.rest, vertices_);
    build_tree(model.rest, edges_);
    build_tree(model.rest, triangles_);
}

void FeatureTrees::refit(const Paths& paths, std::uint32_t first) {
    refit_tree(paths, first, vertices_);
    refit_tree(paths, first, edges_);
    refit_tree(paths, first, triangles_);
}

void FeatureTrees::find_pairs(const FeatureTrees& other, double radius,
                              std::vector<FeaturePair>& pairs) const {
    pair_trees(vertices_, other.triangles_, radius, pairs);
    if (&other != this) pair_trees(other.vertices_, triangles_, radius, pairs);
    pair_trees(edges_, other.edges_, radius, pairs);
}

}  // namespace sim::cloth
