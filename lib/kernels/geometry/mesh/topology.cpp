#include "kernels/geometry/mesh/topology.hpp"

#include <algorithm>
#include <bit>

#include "kernels/math/random.hpp"

namespace sim {
namespace {

std::uint64_t position_hash(const Vec3& point) {
    // Adding zero turns −0 into 0.
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value + 0.0); };
    return Random(bits(point.x)).branch(bits(point.y)).branch(bits(point.z)).bits();
}

}  // namespace

Grouping DisjointSets::groups() {
    Grouping result;
    result.group_of.resize(parents_.size());
    for (std::uint32_t item = 0; item < parents_.size(); ++item) {
        const std::uint32_t first = find(item);
        result.group_of[item] =
            first == item ? static_cast<std::uint32_t>(result.count()) : result.group_of[first];
        if (first == item) result.first_of.push_back(item);
    }
    return result;
}

Grouping weld(std::span<const Vec3> points) {
    DisjointSets sets(points.size());
    std::vector<std::uint32_t> table(std::bit_ceil(2 * points.size() + 1), no_index);
    const std::size_t mask = table.size() - 1;
    for (std::uint32_t index = 0; index < points.size(); ++index) {
        std::size_t slot = position_hash(points[index]) & mask;
        while (table[slot] != no_index && points[table[slot]] != points[index]) slot = (slot + 1) & mask;
        if (table[slot] == no_index) table[slot] = index;
        sets.join(table[slot], index);
    }
    return sets.groups();
}

std::vector<Triangle> welded_triangles(std::span<const Triangle> triangles, const Grouping& vertices) {
    std::vector<Triangle> result;
    result.reserve(triangles.size());
    for (Triangle corners : triangles) {
        for (std::uint32_t& corner : corners) corner = vertices.group_of[corner];
        const auto [a, b, c] = corners;
        if (a != b && b != c && c != a) result.push_back(corners);
    }
    return result;
}

Grouping connected_pieces(std::size_t vertex_count, std::span<const Triangle> triangles) {
    DisjointSets sets(vertex_count);
    for (const auto& [a, b, c] : triangles) {
        sets.join(a, b);
        sets.join(a, c);
    }
    return sets.groups();
}

MeshEdges find_edges(std::size_t vertex_count, std::span<const Triangle> triangles) {
    // Side 3t + k is that of triangle t from corner k. Sides are put in buckets by their lesser vertex.
    const auto side_count = static_cast<std::uint32_t>(3 * triangles.size());
    const auto corner = [&](std::uint32_t side, std::uint32_t ahead) {
        return triangles[side / 3][(side + ahead) % 3];
    };
    const auto lesser = [&](std::uint32_t side) { return min(corner(side, 0), corner(side, 1)); };
    std::vector<std::uint32_t> starts(vertex_count + 2);
    for (std::uint32_t side = 0; side < side_count; ++side) ++starts[lesser(side) + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::uint64_t> keys(side_count);  // the greater vertex, then the side
    for (std::uint32_t side = 0; side < side_count; ++side) {
        keys[starts[lesser(side) + 1]++] = std::uint64_t{max(corner(side, 0), corner(side, 1))} << 32 | side;
    }

    MeshEdges result;
    result.edges.reserve(side_count / 2);
    result.of_triangle.resize(triangles.size());
    for (std::size_t vertex = 0; vertex < vertex_count; ++vertex) {
        std::sort(keys.begin() + starts[vertex], keys.begin() + starts[vertex + 1]);
        for (std::uint32_t at = starts[vertex]; at < starts[vertex + 1]; ++at) {
            const auto side = static_cast<std::uint32_t>(keys[at]);
            if (at == starts[vertex] || keys[at] >> 32 != keys[at - 1] >> 32) {
                result.edges.push_back({.vertices = {corner(side, 0), corner(side, 1)}});
            }
            MeshEdge& edge = result.edges.back();
            if (edge.triangle_count < 2) edge.triangles[edge.triangle_count] = side / 3;
            ++edge.triangle_count;
            result.of_triangle[side / 3][side % 3] = static_cast<std::uint32_t>(result.edges.size() - 1);
        }
    }
    return result;
}

namespace {

template <class Point>
void cut_in_four(std::vector<Point>& points, std::vector<Triangle>& triangles) {
    const auto first_new = static_cast<std::uint32_t>(points.size());
    const MeshEdges found = find_edges(points.size(), triangles);
    for (const MeshEdge& edge : found.edges)
        points.push_back((points[edge.vertices[0]] + points[edge.vertices[1]]) / 2);
    std::vector<Triangle> finer;
    for (std::size_t triangle = 0; triangle < triangles.size(); ++triangle) {
        Triangle middles = found.of_triangle[triangle];
        for (std::uint32_t& middle : middles) middle += first_new;
        for (std::size_t k = 0; k < 3; ++k)
            finer.push_back({triangles[triangle][k], middles[k], middles[(k + 2) % 3]});
        finer.push_back(middles);
    }
    triangles = std::move(finer);
}

}  // namespace

Mesh subdivided(Mesh mesh) {
    cut_in_four(mesh.vertices, mesh.triangles);
    cut_in_four(mesh.uvs, mesh.uv_triangles);
    return mesh;
}

}  // namespace sim
