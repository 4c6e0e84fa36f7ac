// How the triangles of a mesh are connected.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim {

inline constexpr std::uint32_t no_index = ~std::uint32_t{0};

/// Items sorted into groups, which are numbered in the order of their first items.
struct Grouping {
    std::vector<std::uint32_t> group_of;  ///< for each item
    std::vector<std::uint32_t> first_of;  ///< for each group, its first item

    std::size_t count() const { return first_of.size(); }
};

/// Union-find, in which the least item stands for its set.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count) {
        std::iota(parents_.begin(), parents_.end(), 0U);
    }

    std::uint32_t find(std::uint32_t item) {
        while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
        return item;
    }
    void join(std::uint32_t a, std::uint32_t b) {
        a = find(a);
        b = find(b);
        parents_[max(a, b)] = min(a, b);
    }
    Grouping groups();

private:
    std::vector<std::uint32_t> parents_;
};

/// Groups the points that are at exactly one position.
Grouping weld(std::span<const Vec3> points);

/// The triangles with each corner replaced by its group, less those that then name a vertex twice.
std::vector<Triangle> welded_triangles(std::span<const Triangle> triangles, const Grouping& vertices);

/// Groups the vertices that triangles connect. A vertex of no triangle is a piece of its own.
Grouping connected_pieces(std::size_t vertex_count, std::span<const Triangle> triangles);

struct MeshEdge {
    std::array<std::uint32_t, 2> vertices{};                     ///< in the order that triangles[0] has them
    std::array<std::uint32_t, 2> triangles{no_index, no_index};  ///< the first two that have the edge
    std::uint32_t triangle_count = 0;                            ///< 1 on a border; over 2 where sheets meet
};

struct MeshEdges {
    std::vector<MeshEdge> edges;        ///< each once, sorted by lesser and then greater vertex
    std::vector<Triangle> of_triangle;  ///< entry k is the edge from corner k to corner k + 1
};

MeshEdges find_edges(std::size_t vertex_count, std::span<const Triangle> triangles);

/// Cuts each triangle in four at the middles of its edges. The old vertices keep their indices.
Mesh subdivided(Mesh mesh);

}  // namespace sim
