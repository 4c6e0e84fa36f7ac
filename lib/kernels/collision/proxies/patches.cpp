#include "kernels/collision/proxies/patches.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/crests.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::collision {
namespace {

/// rad. Where the triangles at a vertex of the border span more, the border has a notch whose sides may
/// overlap.
constexpr double widest_border_angle = 1.25 * pi;
/// The patches around a vertex that more of them share are not listed as neighbours, which would take their
/// square.
constexpr std::size_t most_patches_at_vertex = 8;

template <std::size_t Corners>
void add_feature(const std::array<std::uint32_t, Corners>& vertices, FeatureGroup<Corners>& group) {
    for (std::size_t corner = 0; corner < Corners; ++corner)
        std::fill(group.vertices[corner].begin() + group.count, group.vertices[corner].end(),
                  static_cast<std::int32_t>(vertices[corner]));
    ++group.count;
}

template <std::size_t Corners>
void add_feature(const std::array<std::uint32_t, Corners>& vertices,
                 std::vector<FeatureGroup<Corners>>& groups) {
    add_feature(vertices,
                groups.empty() || groups.back().count == lane_count ? groups.emplace_back() : groups.back());
}

/// Marks the vertices around which the mesh is not one smooth sheet with a convex border.
std::vector<std::uint8_t> find_irregular_vertices(std::span<const Vec3> rest,
                                                  std::span<const Triangle> triangles,
                                                  const MeshEdges& edges) {
    std::vector<std::uint8_t> is_irregular(rest.size()), border_edges(rest.size());
    for (const MeshEdge& edge : edges.edges) {
        for (const std::uint32_t vertex : edge.vertices) {
            if (edge.triangle_count > 2 || (edge.triangle_count == 1 && ++border_edges[vertex] > 2))
                is_irregular[vertex] = 1;
        }
    }
    std::vector<double> angles(rest.size());
    for (std::uint32_t index = 0; index < triangles.size(); ++index) {
        for (int k = 0; k < 3; ++k) {
            const std::uint32_t vertex = triangles[index][k], next = triangles[index][(k + 1) % 3];
            const MeshEdge& edge = edges.edges[edges.of_triangle[index][k]];
            if ((edge.vertices[0] == vertex) != (edge.triangles[0] == index))
                is_irregular[vertex] = is_irregular[next] = 1;
            if (border_edges[vertex] == 0) continue;
            angles[vertex] += corner_angle(rest, triangles[index], k);
            if (angles[vertex] > widest_border_angle) is_irregular[vertex] = 1;
        }
    }
    return is_irregular;
}

bool is_in_one_part(const Patch& patch) {
    DisjointSets parts(patch.corners.size());
    for (std::uint32_t lane = 0; lane < patch.triangles.count; ++lane) {
        const auto place_of = [&](int k) {
            const auto vertex = static_cast<std::uint32_t>(patch.triangles.vertices[k][lane]);
            return static_cast<std::uint32_t>(std::ranges::find(patch.corners, vertex) -
                                              patch.corners.begin());
        };
        parts.join(place_of(0), place_of(1));
        parts.join(place_of(0), place_of(2));
    }
    return parts.groups().count() == 1;
}

/// Lists the neighbours, and finds which patches may be flat: those whose neighbours are all regular.
void link_patches(std::span<Patch> patches, std::span<const std::uint8_t> is_irregular) {
    std::vector<std::vector<std::uint32_t>> patches_at(is_irregular.size());
    for (std::uint32_t index = 0; index < patches.size(); ++index) {
        for (const std::uint32_t vertex : patches[index].corners) patches_at[vertex].push_back(index);
    }
    std::vector<std::uint8_t> is_regular(patches.size());
    parallel_for(patches.size(), 256, [&](std::size_t index) {
        Patch& patch = patches[index];
        bool is_plain = is_in_one_part(patch);
        std::vector<std::uint32_t> around{static_cast<std::uint32_t>(index)};
        for (const std::uint32_t vertex : patch.corners) {
            const bool is_crowded = patches_at[vertex].size() > most_patches_at_vertex;
            is_plain = is_plain && !is_crowded && is_irregular[vertex] == 0;
            if (!is_crowded)
                around.insert(around.end(), patches_at[vertex].begin(), patches_at[vertex].end());
        }
        std::ranges::sort(around);
        patch.neighbors.assign(around.begin(), std::unique(around.begin(), around.end()));
        is_regular[index] = is_plain ? 1 : 0;
    });
    for (Patch& patch : patches)
        patch.may_be_flat =
            std::ranges::all_of(patch.neighbors, [&](std::uint32_t other) { return is_regular[other] != 0; });
}

/// That two patches face one way is not enough: they may be the outer layers of a pleat. Nor is it enough
/// that both touch a flat one, since a pleat just beyond its neighbours is a notch whose sides may overlap.
/// All that touch both have to be its neighbours.
std::vector<Patch::Cover> find_covers(std::span<const Patch> patches, std::uint32_t one) {
    std::vector<Patch::Cover> covers;
    std::vector<std::uint32_t> beyond;
    for (const std::uint32_t middle : patches[one].neighbors) {
        if (!patches[middle].may_be_flat) continue;
        beyond.clear();
        std::ranges::set_difference(patches[one].neighbors, patches[middle].neighbors,
                                    std::back_inserter(beyond));
        for (const std::uint32_t other : patches[middle].neighbors) {
            if (other >= one && std::ranges::find_first_of(beyond, patches[other].neighbors) == beyond.end())
                covers.push_back({other, middle});
        }
    }
    std::ranges::sort(covers);
    return covers;
}

Bvh tree_over(std::span<const Vec3> rest, std::span<const Triangle> triangles) {
    // The two halves of a square cell have the same box, so the middles of the boxes keep them together.
    std::vector<Bounds> middles;
    middles.reserve(triangles.size());
    for (const auto& [a, b, c] : triangles) {
        const Vec3 middle = min(rest[a], min(rest[b], rest[c])) + max(rest[a], max(rest[b], rest[c]));
        middles.push_back({middle, middle});
    }
    return Bvh(middles, lane_count, Bvh::Split::full_leaves);
}

}  // namespace

PatchTree::PatchTree(std::span<const Vec3> rest, std::span<const Triangle> triangles)
    : bvh(tree_over(rest, triangles)),
      patches(batches_for(triangles.size())),
      patches_under(bvh.nodes().size()) {
    for (auto index = static_cast<std::uint32_t>(patches_under.size()); index-- > 0;) {
        const Bvh::Node& node = bvh.nodes()[index];
        const auto place = static_cast<std::uint32_t>(node.first / lane_count);
        patches_under[index] =
            node.count > 0 ? std::array{place, place}
                           : std::array{patches_under[node.first][0], patches_under[node.first + 1][1]};
        if (node.count > 0) patches[place].node = index;
    }
    const MeshEdges edges = find_edges(rest.size(), triangles);
    std::vector<std::uint8_t> is_vertex_owned(rest.size()), is_edge_owned(edges.edges.size());
    for (std::size_t place = 0; place < triangles.size(); ++place) {
        const std::uint32_t index = bvh.items()[place];
        const Triangle& corners = triangles[index];
        Patch& patch = patches[place / lane_count];
        const double area =
            length(cross(rest[corners[1]] - rest[corners[0]], rest[corners[2]] - rest[corners[0]]));
        std::fill(patch.inverse_areas.begin() + patch.triangles.count, patch.inverse_areas.end(),
                  static_cast<float>(area > 1e-30 ? 1 / area : 0));
        add_feature(corners, patch.triangles);
        for (int k = 0; k < 3; ++k) {
            const std::uint32_t edge = edges.of_triangle[index][k];
            if (std::exchange(is_edge_owned[edge], 1) == 0)
                add_feature(edges.edges[edge].vertices, patch.edges);
            if (std::exchange(is_vertex_owned[corners[k]], 1) == 0)
                add_feature<1>({corners[k]}, patch.vertices);
            if (std::ranges::count(patch.corners, corners[k]) == 0) patch.corners.push_back(corners[k]);
        }
    }
    link_patches(patches, find_irregular_vertices(rest, triangles, edges));
    parallel_for(patches.size(), 256, [&](std::size_t index) {
        patches[index].covers = find_covers(patches, static_cast<std::uint32_t>(index));
    });
}

}  // namespace sim::collision
