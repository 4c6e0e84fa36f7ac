#include "kernels/fields/marching_cubes.hpp"

#include <algorithm>
#include <utility>

#include "kernels/parallel/parallel.hpp"

namespace sim {
namespace {

// Bits 0, 1 and 2 of a cube's corner are its sides along x, y and z. An edge is 3 · its lower corner + its
// axis.
using CubeEdge = int;
using CubeTriangles = std::vector<std::array<CubeEdge, 3>>;
constexpr int cube_edge_codes = 24;

CubeEdge edge_between(int a, int b) { return 3 * min(a, b) + (a ^ b) / 2; }

bool share_a_face(CubeEdge a, CubeEdge b) {
    const int spanned = (a / 3 ^ b / 3) | 1 << a % 3 | 1 << b % 3;
    return spanned != 7;
}

/// For each edge that the surface crosses, the next around the surface's border; −1 for the others. On a face
/// whose inside corners lie diagonally they stay apart. The cube beyond decides alike, so no gap opens.
std::array<CubeEdge, cube_edge_codes> trace_faces(unsigned inside) {
    std::array<CubeEdge, cube_edge_codes> next{};
    next.fill(-1);
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2, base = face % 2 << axis, u = 1 << (axis + 1) % 3, v = 1 << (axis + 2) % 3;
        std::array<int, 4> corners{base, base + u, base + u + v, base + v};  // anticlockwise from outside
        if (face % 2 == 0) std::ranges::reverse(corners);
        const auto is_inside = [&](int k) { return (inside >> corners[k % 4] & 1) != 0; };
        for (int entry = 0; entry < 4; ++entry) {
            if (is_inside(entry) || !is_inside(entry + 1)) continue;
            int exit = entry + 1;
            while (is_inside(exit + 1)) ++exit;
            next[edge_between(corners[entry], corners[(entry + 1) % 4])] =
                edge_between(corners[exit % 4], corners[(exit + 1) % 4]);
        }
    }
    return next;
}

CubeTriangles triangles_for(unsigned inside) {
    std::array<CubeEdge, cube_edge_codes> next = trace_faces(inside);
    CubeTriangles triangles;
    for (CubeEdge start = 0; start < cube_edge_codes; ++start) {
        std::vector<CubeEdge> loop;
        for (CubeEdge edge = start; next[edge] >= 0; edge = std::exchange(next[edge], -1))
            loop.push_back(edge);
        if (loop.empty()) continue;
        // A diagonal of the fan that lay in a face could be one of the next cube's too.
        while (std::any_of(loop.begin() + 2, loop.end() - 1,
                           [&](CubeEdge edge) { return share_a_face(loop[0], edge); }))
            std::rotate(loop.begin(), loop.begin() + 1, loop.end());
        for (std::size_t k = 2; k < loop.size(); ++k) triangles.push_back({loop[0], loop[k - 1], loop[k]});
    }
    return triangles;
}

const std::array<CubeTriangles, 256>& cube_cases() {
    static const std::array<CubeTriangles, 256> cases = [] {
        std::array<CubeTriangles, 256> all;
        for (unsigned inside = 0; inside < all.size(); ++inside) all[inside] = triangles_for(inside);
        return all;
    }();
    return cases;
}

/// The cubes between one plane of nodes and the next.
struct Layer {
    struct Cube {
        int x, y;
        unsigned inside;  ///< a bit for each corner
    };

    std::vector<Cube> cubes;           ///< those that the surface passes through
    std::vector<std::uint32_t> edges;  ///< rising; 3 · the node's index in its plane + the axis
    std::vector<Vec3> vertices;        ///< one on each of those
    std::size_t triangle_count = 0;
    std::size_t first_vertex = 0, first_triangle = 0;
};

/// A cube owns the three edges at its first corner.
void add_vertices(const DenseGrid<float>& lattice, const NodeIndex& node, unsigned inside, Layer& layer) {
    constexpr double clear_of_nodes = 1e-3;  // so that no two vertices are at one place
    for (int axis = 0; axis < 3; ++axis) {
        if ((inside & 1) == (inside >> (1 << axis) & 1)) continue;
        NodeIndex other = node;
        ++other[axis];
        const double here = lattice.values[lattice.index(node)], there = lattice.values[lattice.index(other)];
        Vec3 place = lattice.place(node);
        place[axis] += lattice.spacing * clamp(here / (here - there), clear_of_nodes, 1 - clear_of_nodes);
        layer.edges.push_back(3 * (node.y * lattice.counts.x + node.x) + axis);
        layer.vertices.push_back(place);
    }
}

Layer survey_layer(const DenseGrid<float>& lattice, int z) {
    const std::array<CubeTriangles, 256>& cases = cube_cases();
    const std::size_t width = lattice.counts.x, plane = width * lattice.counts.y;
    Layer layer;
    std::vector<std::uint8_t> sides(width);  // the bits of the four corners at each x, as a cube's lower side
    for (int y = 0; y + 1 < lattice.counts.y; ++y) {
        const float* row = &lattice.values[lattice.index({0, y, z})];
        for (std::size_t x = 0; x < width; ++x) {
            sides[x] = int{row[x] < 0} | int{row[x + width] < 0} << 2 | int{row[x + plane] < 0} << 4 |
                       int{row[x + plane + width] < 0} << 6;
        }
        for (int x = 0; x + 1 < lattice.counts.x; ++x) {
            const unsigned inside = sides[x] | sides[x + 1] << 1;
            if (inside == 0 || inside == 255) continue;
            layer.cubes.push_back({x, y, inside});
            layer.triangle_count += cases[inside].size();
            add_vertices(lattice, {x, y, z}, inside, layer);
        }
    }
    return layer;
}

void join_layer(const std::vector<Layer>& layers, std::size_t z, int width, Mesh& mesh) {
    std::ranges::copy(layers[z].vertices, mesh.vertices.data() + layers[z].first_vertex);
    Triangle* triangle = mesh.triangles.data() + layers[z].first_triangle;
    for (const Layer::Cube& cube : layers[z].cubes) {
        const auto vertex_on = [&](CubeEdge edge) {
            const int corner = edge / 3;
            const Layer& owner = layers[z + corner / 4];
            const std::uint32_t code =
                3 * ((cube.y + corner / 2 % 2) * width + cube.x + corner % 2) + edge % 3;
            return std::uint32_t(owner.first_vertex +
                                 (std::ranges::lower_bound(owner.edges, code) - owner.edges.begin()));
        };
        for (const auto& [a, b, c] : cube_cases()[cube.inside])
            *triangle++ = {vertex_on(a), vertex_on(b), vertex_on(c)};
    }
}

}  // namespace

Mesh marching_cubes(const DenseGrid<float>& lattice) {
    std::vector<Layer> layers(lattice.counts.z);  // the last stays empty, and holds the totals
    parallel_for(layers.size() - 1, 2, [&](std::size_t z) { layers[z] = survey_layer(lattice, int(z)); });
    for (std::size_t z = 1; z < layers.size(); ++z) {
        layers[z].first_vertex = layers[z - 1].first_vertex + layers[z - 1].vertices.size();
        layers[z].first_triangle = layers[z - 1].first_triangle + layers[z - 1].triangle_count;
    }
    Mesh mesh;
    mesh.vertices.resize(layers.back().first_vertex);
    mesh.triangles.resize(layers.back().first_triangle);
    parallel_for(layers.size() - 1, 2, [&](std::size_t z) { join_layer(layers, z, lattice.counts.x, mesh); });
    return mesh;
}

}  // namespace sim
