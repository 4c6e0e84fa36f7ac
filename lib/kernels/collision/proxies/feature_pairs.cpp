// The search narrows in three stages: pairs of patches whose swept bounds meet, then pairs of features whose
// swept bounds do, then pairs that no plane keeps apart.
#include "kernels/collision/proxies/feature_pairs.hpp"

#include <algorithm>

#include "kernels/parallel/collect.hpp"

namespace sim::collision {
namespace {

/// The patches that one thread takes at a time.
constexpr std::size_t patch_grain = 64;

/// Whether two volumes may come within a radius, if either is fresh. The highs of one meet the lows of the
/// other.
class NodeTest {
public:
    NodeTest(const SweptBounds& own, float radius)
        : least_{-radius, -radius, -radius, 1, -radius, -radius, -radius, 1} {
        for (std::size_t row = 0; row < swapped_.size(); ++row) swapped_[row] = own.bounds[row ^ 4];
    }

    bool may_meet(const SweptBounds& other) const {
        int misses = 0;
#pragma GCC unroll 1
        for (std::size_t row = 0; row < lane_count; ++row) {
            const float move = swapped_[lane_count + row] + other.bounds[lane_count + row];
            misses |= swapped_[row] + other.bounds[row] + (move > 0 ? move : 0) < least_[row] ? -1 : 0;
        }
        return misses == 0;
    }

private:
    std::array<float, 2 * lane_count> swapped_;
    Lane<float> least_;
};

}  // namespace

FeatureTree::FeatureTree(std::span<const Vec3> rest, std::span<const Triangle> triangles)
    : tree_(rest, triangles),
      of_vertex_(rest.size()),
      of_node_(tree_.bvh.nodes().size()),
      normals_(tree_.patches.size()),
      is_flat_(tree_.patches.size()) {}

void FeatureTree::refit(const Paths& paths, std::uint32_t first) {
    first_ = static_cast<std::int32_t>(first);
    parallel_for(of_vertex_.size(), 16 * patch_grain, [&](std::size_t vertex) {
        const auto [x, y, z] = (paths.start[first + vertex] - paths.origin).as<float>();
        const auto [dx, dy, dz] = paths.move[first + vertex].as<float>();
        const auto fresh = static_cast<float>(paths.is_fresh[first + vertex]);
        of_vertex_[vertex] = {{x, y, z, fresh, -x, -y, -z, fresh, dx, dy, dz, 0, -dx, -dy, -dz, 0}};
    });
    const std::span<const Patch> patches = tree_.patches;
    parallel_for(patches.size(), 4 * patch_grain, [&](std::size_t index) {
        refit_patch(patches[index], of_vertex_.data(), of_node_[patches[index].node], normals_[index]);
    });
    parallel_for(patches.size(), 4 * patch_grain, [&](std::size_t index) {
        is_flat_[index] = patches[index].may_be_flat && face_one_way(patches[index].neighbors,
                                                                     normals_[index].heading, normals_.data())
                              ? 1
                              : 0;
    });
    refit_inner_nodes(tree_.bvh, of_node_);
    slots_.assign(patches.size(), std::nullopt);
    used_ = {};
}

void FeatureTree::set_normals(std::span<const Vec3> normals, double size) {
    const std::span<const Bvh::Node> nodes = tree_.bvh.nodes();
    normals_under_.resize(nodes.size());
    parallel_for(tree_.patches.size(), 4 * patch_grain, [&](std::size_t index) {
        Bounds bounds;
        for (const std::uint32_t corner : tree_.patches[index].corners) bounds.add(normals[corner] / size);
        normals_under_[tree_.patches[index].node] = bounds;
    });
    for (std::size_t node = nodes.size(); node-- > 0;) {
        if (nodes[node].count > 0) continue;
        normals_under_[node] = normals_under_[nodes[node].first];
        normals_under_[node].add(normals_under_[nodes[node].first + 1]);
    }
}

/// Unit vectors at more than a right angle are more than √2 apart.
bool FeatureTree::may_face(std::uint32_t node, const FeatureTree& other, std::uint32_t theirs) const {
    if (normals_under_.empty() || other.normals_under_.empty()) return true;
    const Bounds &own = normals_under_[node], &others = other.normals_under_[theirs];
    return !(squared_length(max(own.high - others.low, others.high - own.low)) < 2);
}

bool FeatureTree::is_in_flat_part(std::uint32_t one, std::uint32_t other) const {
    const std::vector<Patch::Cover>& covers = tree_.patches[one].covers;
    auto cover = std::ranges::lower_bound(covers, other, {}, &Patch::Cover::other);
    for (; cover != covers.end() && cover->other == other; ++cover) {
        if (is_flat_[cover->middle] != 0) return true;
    }
    return false;
}

/// Within one mesh, a pair is found from the first of its patches alone.
std::vector<FeatureTree::PatchPair> FeatureTree::near_patches(const FeatureTree& other, float radius) const {
    const bool is_itself = this == &other;
    const auto &under = tree_.patches_under, &under_theirs = other.tree_.patches_under;
    std::vector<PatchPair> pairs;
    collect((tree_.patches.size() + patch_grain - 1) / patch_grain, 1, pairs,
            [&](std::size_t block, std::vector<PatchPair>& found) {
                const auto is_in_block = [&](std::uint32_t node) {
                    return under[node][0] / patch_grain <= block && under[node][1] / patch_grain >= block;
                };
                const auto test_for = [&](std::uint32_t node) {
                    return [&, node, test = NodeTest(of_node_[node], radius),
                            earliest = is_itself ? under[node][0] : 0](std::uint32_t theirs) {
                        return under_theirs[theirs][1] >= earliest && test.may_meet(other.of_node_[theirs]) &&
                               may_face(node, other, theirs);
                    };
                };
                tree_.bvh.for_each_pair(other.tree_.bvh, is_in_block, test_for,
                                        [&](std::uint32_t node, std::uint32_t theirs) {
                                            const PatchPair pair{under[node][0], under_theirs[theirs][0]};
                                            if (!is_itself || !is_in_flat_part(pair[0], pair[1]))
                                                found.push_back(pair);
                                        });
            });
    return pairs;
}

/// Sweeps the features of the patches on one side of the pairs, unless that has been done since the refit.
void FeatureTree::sweep(std::span<const PatchPair> pairs, int side) {
    std::vector<std::uint32_t> unswept;
    for (const PatchPair& pair : pairs) {
        if (slots_[pair[side]]) continue;
        const Patch& patch = tree_.patches[unswept.emplace_back(pair[side])];
        slots_[pair[side]] = used_;
        used_ = {used_.triangles + 1, used_.vertices + patch.vertices.size(),
                 used_.edges + patch.edges.size()};
    }
    triangles_.resize(max(triangles_.size(), used_.triangles));
    vertices_.resize(max(vertices_.size(), used_.vertices));
    edges_.resize(max(edges_.size(), used_.edges));
    parallel_for(unswept.size(), patch_grain, [&](std::size_t index) {
        const Patch& patch = tree_.patches[unswept[index]];
        Slots slots = *slots_[unswept[index]];
        sweep_group(patch.triangles, of_vertex_.data(), first_, triangles_[slots.triangles]);
        for (const FeatureGroup<1>& group : patch.vertices)
            sweep_group(group, of_vertex_.data(), first_, vertices_[slots.vertices++]);
        for (const FeatureGroup<2>& group : patch.edges)
            sweep_group(group, of_vertex_.data(), first_, edges_[slots.edges++]);
    });
}

FeatureTree::SweptPatch FeatureTree::swept(std::uint32_t index) const {
    const Patch& patch = tree_.patches[index];
    const Slots& slots = *slots_[index];
    return {of_node_[patch.node], triangles_[slots.triangles],
            std::span(vertices_).subspan(slots.vertices, patch.vertices.size()),
            std::span(edges_).subspan(slots.edges, patch.edges.size())};
}

void FeatureTree::pair_patches(const SweptPatch& one, const SweptPatch& other, float radius, bool with_edges,
                               std::vector<FeaturePair>& pairs) {
    const bool is_itself = &one.triangles == &other.triangles;
    for (const SweptGroup<1>& vertices : one.vertices)
        pair_groups(vertices, other.triangles, other.bounds, radius, pairs);
    for (const SweptGroup<1>& vertices : other.vertices.first(is_itself ? 0 : other.vertices.size()))
        pair_groups(vertices, one.triangles, one.bounds, radius, pairs);
    for (std::size_t index = 0; with_edges && index < one.edges.size(); ++index) {
        for (const SweptGroup<2>& edges : other.edges.subspan(is_itself ? index : 0))
            pair_groups(one.edges[index], edges, other.bounds, radius, pairs);
    }
}

void FeatureTree::find_pairs(FeatureTree& other, double radius, std::vector<FeaturePair>& pairs,
                             bool with_edges) {
    const auto within = static_cast<float>(radius);
    const std::vector<PatchPair> near = near_patches(other, within);
    sweep(near, 0);
    other.sweep(near, 1);
    collect(near.size(), patch_grain, pairs, [&](std::size_t index, std::vector<FeaturePair>& found) {
        pair_patches(swept(near[index][0]), other.swept(near[index][1]), within, with_edges, found);
    });
}

}  // namespace sim::collision
