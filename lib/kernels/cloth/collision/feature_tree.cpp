#include "kernels/cloth/collision/feature_tree.hpp"

#include <algorithm>
#include <bit>

#include "kernels/cloth/collision/collect.hpp"
#include "kernels/geometry/search/bounds.hpp"

namespace sim::cloth {
namespace {

constexpr std::size_t leaf_grain = 32;

template <std::size_t Corners>
struct PlacedFeature {
    std::array<std::uint32_t, Corners> particles;
    Vec3 place;
};

/// Orders features so that every aligned run of a power of two lies together.
template <std::size_t Corners>
void sort_in_space(std::span<PlacedFeature<Corners>> features) {
    Bounds bounds;
    for (const auto& feature : features) bounds.add(feature.place);
    const int axis = largest_axis(bounds.size());
    const auto key = [axis](const PlacedFeature<Corners>& feature) {
        return std::pair(feature.place[axis], feature.particles);
    };
    if (features.size() <= lane_count) return void(std::ranges::sort(features, {}, key));
    const std::size_t half = std::bit_ceil(features.size()) / 2;
    std::ranges::nth_element(features, features.begin() + half, {}, key);
    sort_in_space(features.first(half));
    sort_in_space(features.subspan(half));
}

template <std::size_t Corners>
FeatureTree<Corners> build_tree(std::span<const Vec3> rest,
                                const std::vector<std::array<std::uint32_t, Corners>>& features) {
    std::vector<PlacedFeature<Corners>> placed;
    placed.reserve(features.size());
    for (const auto& particles : features) {
        Vec3 place;
        for (const std::uint32_t particle : particles) place += rest[particle];
        placed.push_back({particles, place});
    }
    sort_in_space<Corners>(placed);

    const std::size_t leaf_count = (placed.size() + lane_count - 1) / lane_count;
    FeatureTree<Corners> tree{std::vector<FeatureLeaf<Corners>>(leaf_count), SweepTree(leaf_count)};
    for (std::size_t index = 0; index < leaf_count * lane_count; ++index) {
        FeatureLeaf<Corners>& leaf = tree.leaves[index / lane_count];
        if (index < placed.size()) ++leaf.count;
        for (std::size_t corner = 0; corner < Corners; ++corner) {
            leaf.particles[corner][index % lane_count] =
                static_cast<std::int32_t>(placed[min(index, placed.size() - 1)].particles[corner]);
        }
    }
    return tree;
}

template <std::size_t Corners>
void refit_tree(std::span<const PathRow> rows, std::uint32_t first, FeatureTree<Corners>& tree) {
    parallel_for(tree.leaves.size(), 4 * leaf_grain, [&](std::size_t index) {
        tree.leaves[index].first = static_cast<std::int32_t>(first);
        load_leaf(rows.data(), tree.leaves[index], tree.sweeps.leaf(index));
    });
    tree.sweeps.refit();
}

template <std::size_t First, std::size_t Second>
void pair_trees(const FeatureTree<First>& one, const FeatureTree<Second>& other, float radius,
                std::vector<FeaturePair>& pairs) {
    collect(one.leaves.size(), leaf_grain, pairs, [&](std::size_t index, std::vector<FeaturePair>& found) {
        one.sweeps.for_each_near(index, other.sweeps, radius, [&](std::size_t near, const ItemMasks& masks) {
            add_near_pairs(one.leaves[index], other.leaves[near], masks, radius, found);
        });
    });
}

}  // namespace

FeatureTrees::FeatureTrees(const Model& model) : rows_(model.particle_count()) {
    std::vector<std::array<std::uint32_t, 1>> vertices;
    std::vector<std::array<std::uint32_t, 2>> edges;
    std::vector<Triangle> triangles;
    for (std::uint32_t particle = 0; particle < model.particle_count(); ++particle) {
        if (model.mass[particle] > 0) vertices.push_back({particle});
    }
    edges.reserve(model.edges.size());
    triangles.reserve(model.elements.size());
    for (const Edge& edge : model.edges) edges.push_back(edge.particles);
    for (const Element& element : model.elements) triangles.push_back(element.particles);
    vertices_ = build_tree(model.rest, vertices);
    edges_ = build_tree(model.rest, edges);
    triangles_ = build_tree(model.rest, triangles);
}

void FeatureTrees::refit(const Paths& paths, std::uint32_t first) {
    parallel_for(rows_.size(), light_grain, [&](std::size_t particle) {
        const Vec3f start = (paths.start[first + particle] - paths.origin).as<float>(),
                    move = paths.move[first + particle].as<float>();
        rows_[particle] = {{start.x, start.y, start.z, static_cast<float>(paths.is_fresh[first + particle])},
                           {move.x, move.y, move.z, 0}};
    });
    refit_tree(rows_, first, vertices_);
    refit_tree(rows_, first, edges_);
    refit_tree(rows_, first, triangles_);
}

void FeatureTrees::find_pairs(const FeatureTrees& other, double radius,
                              std::vector<FeaturePair>& pairs) const {
    const auto within = static_cast<float>(radius);
    pair_trees(vertices_, other.triangles_, within, pairs);
    if (&other != this) pair_trees(other.vertices_, triangles_, within, pairs);
    pair_trees(edges_, other.edges_, within, pairs);
}

}  // namespace sim::cloth
