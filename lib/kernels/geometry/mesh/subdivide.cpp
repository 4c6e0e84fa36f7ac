#include "kernels/geometry/mesh/subdivide.hpp"

#include "kernels/geometry/mesh/topology.hpp"

namespace sim {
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
