#include "kernels/geometry/mesh/refine.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/geometry/search/bvh.hpp"

namespace sim {
namespace {

/// A triangle costs the square of the cuts on its sides, so a very long edge is cut in several rounds.
constexpr double most_pieces = 64;

/// The new vertices on each side of a triangle, in order. Side k runs from corner k to corner k + 1.
using SideCuts = std::array<std::span<const std::uint32_t>, 3>;

/// Cuts off the corner with the shortest diagonal again and again. A thin triangle so becomes a strip, and
/// not a fan of thinner ones.
void add_cut_triangle(const Triangle& corners, const SideCuts& cuts, Mesh& mesh) {
    if (std::ranges::all_of(cuts, &std::span<const std::uint32_t>::empty))
        return mesh.triangles.push_back(corners);
    struct Point {
        std::uint32_t vertex = 0;
        unsigned sides = 0;  ///< a bit for each that it lies on
    };
    std::vector<Point> left;
    for (int k = 0; k < 3; ++k) {
        left.push_back({corners[k], 1U << k | 1U << (k + 2) % 3});
        for (const std::uint32_t vertex : cuts[k]) left.push_back({vertex, 1U << k});
    }
    while (left.size() >= 3) {
        const auto around = [&](std::size_t tip) {
            return std::pair(left[(tip + left.size() - 1) % left.size()], left[(tip + 1) % left.size()]);
        };
        std::size_t best = 0;
        double shortest = infinity;
        for (std::size_t tip = 0; tip < left.size(); ++tip) {
            const auto [before, after] = around(tip);
            if ((before.sides & after.sides) != 0) continue;
            const double squared = squared_length(mesh.vertices[before.vertex] - mesh.vertices[after.vertex]);
            if (squared < shortest) std::tie(shortest, best) = std::pair(squared, tip);
        }
        mesh.triangles.push_back({around(best).first.vertex, left[best].vertex, around(best).second.vertex});
        left.erase(left.begin() + static_cast<std::ptrdiff_t>(best));
    }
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
        std::vector<std::uint32_t> first_cuts;
        for (const MeshEdge& edge : found.edges) {
            first_cuts.push_back(static_cast<std::uint32_t>(mesh.vertices.size()));
            const Vec3 from = mesh.vertices[edge.vertices[0]], to = mesh.vertices[edge.vertices[1]];
            const int pieces =
                static_cast<int>(min(std::ceil(distance(from, to) / longest_edge), most_pieces));
            for (int cut = 1; cut < pieces; ++cut)
                mesh.vertices.push_back(mix(from, to, static_cast<double>(cut) / pieces));
        }
        first_cuts.push_back(static_cast<std::uint32_t>(mesh.vertices.size()));
        if (mesh.vertices.size() == count_before) return mesh;
        const std::vector<Triangle> before = std::exchange(mesh.triangles, {});
        for (std::size_t triangle = 0; triangle < before.size(); ++triangle) {
            std::array<std::vector<std::uint32_t>, 3> cuts;
            for (int k = 0; k < 3; ++k) {
                const std::uint32_t edge = found.of_triangle[triangle][k];
                cuts[k].resize(first_cuts[edge + 1] - first_cuts[edge]);
                std::iota(cuts[k].begin(), cuts[k].end(), first_cuts[edge]);
                if (found.edges[edge].vertices[0] != before[triangle][k]) std::ranges::reverse(cuts[k]);
            }
            add_cut_triangle(before[triangle], {cuts[0], cuts[1], cuts[2]}, mesh);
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
