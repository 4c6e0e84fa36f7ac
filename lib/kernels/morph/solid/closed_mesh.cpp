#include "kernels/morph/solid/closed_mesh.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/mesh/repair.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/morph/solid/seams.hpp"
#include "kernels/morph/solid/slivers.hpp"

namespace sim::morph {

Mesh closed_mesh(const Shape& shape, const std::string& key, std::vector<std::string>& notices) {
    constexpr int detail = 16;  // a sphere is true to a thousandth of its radius
    const Bounds bounds = bounds_of(shape);
    if (!bounds.is_empty() && !bounds.is_finite())
        throw InvalidSetting(key, "a shape without end cannot be morphed; cut it off with an intersection");

    const Mesh surface = parts_of(shape).empty()
                             ? tessellate(shape, detail)
                             : join_seams(csg_mesh(shape, detail, OpenMesh::shell, notices));
    RepairedMesh repaired = repair(surface, OpenMesh::shell, name_of(shape), notices);
    if (repaired.triangles.empty()) throw InvalidSetting(key, name_of(shape) + " is empty");
    if (repaired.closed_count < repaired.triangles.size()) {
        throw InvalidSetting(key,
                             name_of(shape) +
                                 " is open, with holes too large to cap, so it has no inside; only closed "
                                 "surfaces can be morphed");
    }
    Mesh mesh{{std::move(repaired.triangles)}, std::move(repaired.vertices)};
    if (is_manifold(mesh)) remove_slivers(mesh);
    return mesh;
}

bool is_manifold(const Mesh& mesh) {
    return std::ranges::all_of(find_edges(mesh.vertices.size(), mesh.triangles).edges,
                               [](const MeshEdge& edge) { return edge.triangle_count == 2; });
}

SolidMeasures measure(const Mesh& mesh) {
    SolidMeasures measures;
    if (mesh.triangles.empty()) return measures;
    // Over the tetrahedra between one vertex and each triangle.
    const Vec3& apex = mesh.vertices.front();
    Vec3 moment;
    double spread = 0;
    for (const auto& [i, j, k] : mesh.triangles) {
        const Vec3 a = mesh.vertices[i] - apex, b = mesh.vertices[j] - apex, c = mesh.vertices[k] - apex;
        const double volume = dot(a, cross(b, c)) / 6;
        measures.volume += volume;
        measures.area += length(cross(b - a, c - a)) / 2;
        moment += (a + b + c) * (volume / 4);
        spread += (squared_length(a) + squared_length(b) + squared_length(c) + squared_length(a + b + c)) *
                  (volume / 20);
    }
    if (measures.volume <= 0) return measures;
    measures.centroid = apex + moment / measures.volume;
    measures.radius = sqrt(max(spread / measures.volume - squared_length(moment / measures.volume), 0.0));
    return measures;
}

}  // namespace sim::morph
