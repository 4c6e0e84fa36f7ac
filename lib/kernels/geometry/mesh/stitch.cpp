#include "kernels/geometry/mesh/stitch.hpp"

#include <algorithm>

#include "kernels/geometry/search/bvh.hpp"

namespace sim {
namespace {

/// Gaps under this share of a mesh's size are the rounding of a file with six digits.
constexpr double seam_width = 2e-6;
/// A fine piece of a large mesh keeps its shape: no gap is closed that is over this share of an edge beside
/// it.
constexpr double widest_seam = 0.1;

void merge_vertices(StitchedMesh& mesh, Grouping vertices) {
    for (std::uint32_t& group : vertices.group_of) group = vertices.first_of[group];
    mesh.triangles = welded_triangles(mesh.triangles, vertices);
    mesh.edges = find_edges(vertices.group_of.size(), mesh.triangles);
}

void close_seams(StitchedMesh& mesh, std::span<const Vec3> vertices) {
    std::vector<double> shortest_border(vertices.size(), infinity);
    Bounds whole;
    for (const MeshEdge& edge : mesh.edges.edges) {
        for (const std::uint32_t vertex : edge.vertices) {
            whole.add(vertices[vertex]);
            if (edge.triangle_count != 1) continue;
            shortest_border[vertex] = min(shortest_border[vertex],
                                          distance(vertices[edge.vertices[0]], vertices[edge.vertices[1]]));
        }
    }
    std::vector<std::uint32_t> border;
    std::vector<Bounds> places;
    for (std::uint32_t vertex = 0; vertex < vertices.size(); ++vertex) {
        if (shortest_border[vertex] == infinity) continue;
        border.push_back(vertex);
        places.push_back({vertices[vertex], vertices[vertex]});
    }

    const Bvh tree(places);
    DisjointSets sets(vertices.size());
    for (std::size_t i = 0; i < border.size(); ++i) {
        const double gap = min(seam_width * length(whole.size()), widest_seam * shortest_border[border[i]]);
        const Bounds near = places[i].grown(gap);
        tree.for_each_near(near, [&](std::uint32_t other) {
            if (near.overlaps(places[other])) sets.join(border[i], border[other]);
        });
    }
    Grouping merged = sets.groups();
    if (merged.count() < vertices.size()) merge_vertices(mesh, std::move(merged));
}

/// A stack is the triangles on one set of three vertices.
struct TriangleStack {
    Triangle sorted;
    std::uint32_t first;  ///< the triangle that comes first
    int winding;          ///< 1 or −1 for each triangle, summed
};

std::vector<TriangleStack> stack_triangles(std::span<const Triangle> triangles) {
    std::vector<TriangleStack> singles, stacks;
    for (Triangle corners : triangles) {
        const int rises =
            int{corners[0] < corners[1]} + int{corners[1] < corners[2]} + int{corners[2] < corners[0]};
        std::ranges::sort(corners);
        singles.push_back({corners, static_cast<std::uint32_t>(singles.size()), rises == 2 ? 1 : -1});
    }
    std::ranges::stable_sort(singles, {}, &TriangleStack::sorted);
    for (const TriangleStack& single : singles) {
        if (stacks.empty() || stacks.back().sorted != single.sorted)
            stacks.push_back({single.sorted, single.first, 0});
        stacks.back().winding += single.winding;
    }
    std::ranges::sort(stacks, {}, &TriangleStack::first);
    return stacks;
}

/// A repeated triangle counts once. Two that face each other are the wall between touching parts and both go,
/// unless the whole piece is made of such pairs: then it was saved with two sides.
void remove_doubles(StitchedMesh& mesh, std::size_t vertex_count) {
    const std::vector<TriangleStack> stacks = stack_triangles(mesh.triangles);
    const Grouping pieces = connected_pieces(vertex_count, mesh.triangles);
    std::vector<bool> two_sided(pieces.count(), true);
    for (const TriangleStack& stack : stacks) {
        if (stack.winding != 0) two_sided[pieces.group_of[stack.sorted[0]]] = false;
    }
    std::vector<Triangle> kept;
    for (const TriangleStack& stack : stacks) {
        const auto [a, b, c] = stack.sorted;
        if (stack.winding != 0) {
            kept.push_back(stack.winding > 0 ? Triangle{a, b, c} : Triangle{a, c, b});
        } else if (two_sided[pieces.group_of[a]]) {
            kept.push_back(mesh.triangles[stack.first]);
        }
    }
    mesh.doubled_count = mesh.triangles.size() - kept.size();
    if (mesh.doubled_count == 0) return;
    mesh.triangles = std::move(kept);
    mesh.edges = find_edges(vertex_count, mesh.triangles);
}

/// Finds the patch of `seed`, and marks in `against` its triangles that are wound against `seed`.
std::vector<std::uint32_t> grow_patch(StitchedMesh& mesh, std::uint32_t seed, std::vector<bool>& against) {
    std::vector<std::uint32_t> members{seed};
    const auto patch = static_cast<std::uint32_t>(mesh.patches.count());
    mesh.patches.first_of.push_back(seed);
    mesh.patches.group_of[seed] = patch;
    for (std::size_t next = 0; next < members.size(); ++next) {
        const std::uint32_t triangle = members[next];
        for (const std::uint32_t side : mesh.edges.of_triangle[triangle]) {
            const MeshEdge& edge = mesh.edges.edges[side];
            const std::uint32_t other = edge.triangles[edge.triangles[0] == triangle ? 1 : 0];
            if (edge.triangle_count != 2 || mesh.patches.group_of[other] != no_index) continue;
            const bool clash = runs_along(mesh.triangles[edge.triangles[1]], edge);
            against[other] = against[triangle] != clash;
            mesh.patches.group_of[other] = patch;
            members.push_back(other);
        }
    }
    return members;
}

void wind_patches(StitchedMesh& mesh) {
    mesh.patches.group_of.assign(mesh.triangles.size(), no_index);
    std::vector<bool> against(mesh.triangles.size());
    for (std::uint32_t seed = 0; seed < mesh.triangles.size(); ++seed) {
        if (mesh.patches.group_of[seed] != no_index) continue;
        const std::vector<std::uint32_t> members = grow_patch(mesh, seed, against);
        const auto opposed =
            std::ranges::count_if(members, [&](std::uint32_t triangle) { return against[triangle]; });
        const bool seed_is_wrong = 2 * opposed > std::ssize(members);
        for (const std::uint32_t triangle : members) {
            if (against[triangle] == seed_is_wrong) continue;
            std::swap(mesh.triangles[triangle][1], mesh.triangles[triangle][2]);
            std::swap(mesh.edges.of_triangle[triangle][0], mesh.edges.of_triangle[triangle][2]);
            ++mesh.flipped_count;
        }
    }
}

}  // namespace

bool runs_along(const Triangle& triangle, const MeshEdge& edge) {
    const auto [from, to] = edge.vertices;
    const auto [a, b, c] = triangle;
    return (a == from && b == to) || (b == from && c == to) || (c == from && a == to);
}

StitchedMesh stitch(const Mesh& mesh) {
    StitchedMesh result{.triangles = mesh.triangles};
    merge_vertices(result, weld(mesh.vertices));
    close_seams(result, mesh.vertices);
    if (std::ranges::any_of(result.edges.edges,
                            [](const MeshEdge& edge) { return edge.triangle_count > 2; })) {
        remove_doubles(result, mesh.vertices.size());
    }
    wind_patches(result);
    return result;
}

}  // namespace sim
