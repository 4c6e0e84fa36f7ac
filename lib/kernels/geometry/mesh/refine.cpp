#include "kernels/geometry/mesh/refine.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/geometry/search/bvh.hpp"

namespace sim {
namespace {

/// The new vertices on each side of a triangle, in order. Side k runs from corner k to corner k + 1.
using SideCuts = std::array<std::span<const std::uint32_t>, 3>;

/// Joins the middle cut of the longest side that has any to the opposite corner, and so on.
void add_cut_triangle(const Triangle& corners, const SideCuts& cuts, Mesh& mesh) {
    const auto rank = [&](int k) {
        return cuts[k].empty() ? -1
                               : distance(mesh.vertices[corners[k]], mesh.vertices[corners[(k + 1) % 3]]);
    };
    const int side = std::ranges::max({0, 1, 2}, {}, rank), next = (side + 1) % 3, last = (side + 2) % 3;
    if (cuts[side].empty()) return mesh.triangles.push_back(corners);
    const std::size_t half = cuts[side].size() / 2;
    const std::uint32_t middle = cuts[side][half];
    add_cut_triangle({corners[side], middle, corners[last]}, {cuts[side].first(half), {}, cuts[last]}, mesh);
    add_cut_triangle({middle, corners[next], corners[last]}, {cuts[side].subspan(half + 1), cuts[next], {}},
                     mesh);
}

Mesh welded_within(const Mesh& mesh, double tolerance) {
    const Bvh tree = tree_of_points(mesh.vertices);
    DisjointSets sets(mesh.vertices.size());
    for (std::uint32_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
        const Vec3& point = mesh.vertices[vertex];
        tree.for_each_near(Bounds{point, point}.grown(tolerance), [&](std::uint32_t other) {
            if (distance(mesh.vertices[other], point) <= tolerance) sets.join(vertex, other);
        });
    }
    const Grouping groups = sets.groups();
    Mesh result;
    result.triangles = welded_triangles(mesh.triangles, groups);
    for (const std::uint32_t first : groups.first_of) result.vertices.push_back(mesh.vertices[first]);
    return result;
}

}  // namespace

Mesh refined(Mesh mesh, double longest_edge) {
    mesh.uvs.clear();
    mesh.uv_triangles.clear();
    for (;;) {
        const MeshEdges found = find_edges(mesh.vertices.size(), mesh.triangles);
        const std::size_t count_before = mesh.vertices.size();
        std::vector<std::uint32_t> middles(found.edges.size(), no_index);
        for (std::size_t edge = 0; edge < middles.size(); ++edge) {
            const auto [from, to] = found.edges[edge].vertices;
            if (!(distance(mesh.vertices[from], mesh.vertices[to]) > longest_edge)) continue;
            middles[edge] = static_cast<std::uint32_t>(mesh.vertices.size());
            mesh.vertices.push_back((mesh.vertices[from] + mesh.vertices[to]) / 2);
        }
        if (mesh.vertices.size() == count_before) return mesh;
        const std::vector<Triangle> before = std::exchange(mesh.triangles, {});
        for (std::size_t triangle = 0; triangle < before.size(); ++triangle) {
            SideCuts cuts;
            for (int k = 0; k < 3; ++k) {
                const std::uint32_t& middle = middles[found.of_triangle[triangle][k]];
                cuts[k] = {&middle, middle == no_index ? 0U : 1U};
            }
            add_cut_triangle(before[triangle], cuts, mesh);
        }
    }
}

Mesh without_t_junctions(const Mesh& fragments, double tolerance) {
    Mesh mesh = welded_within(fragments, tolerance);
    const Bvh tree = tree_of_points(mesh.vertices);
    const MeshEdges found = find_edges(mesh.vertices.size(), mesh.triangles);
    const std::vector<Triangle> before = std::exchange(mesh.triangles, {});
    for (std::size_t triangle = 0; triangle < before.size(); ++triangle) {
        const Triangle& corners = before[triangle];
        std::array<std::vector<std::uint32_t>, 3> cuts;
        for (int k = 0; k < 3; ++k) {
            if (found.edges[found.of_triangle[triangle][k]].triangle_count % 2 == 0) continue;
            const Vec3 &from = mesh.vertices[corners[k]], &to = mesh.vertices[corners[(k + 1) % 3]];
            const auto along = [&](std::uint32_t at) {
                return closest_on_segment(mesh.vertices[at], from, to);
            };
            tree.for_each_near(
                Bounds{min(from, to), max(from, to)}.grown(tolerance), [&](std::uint32_t other) {
                    if (std::ranges::count(corners, other) == 0 &&
                        distance(mix(from, to, along(other)), mesh.vertices[other]) <= tolerance)
                        cuts[k].push_back(other);
                });
            std::ranges::sort(cuts[k], {}, [&](std::uint32_t at) { return std::pair(along(at), at); });
        }
        add_cut_triangle(corners, {cuts[0], cuts[1], cuts[2]}, mesh);
    }
    return mesh;
}

}  // namespace sim
