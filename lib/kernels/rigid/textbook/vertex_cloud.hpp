// A body as the textbook solvers see it: the vertices of its mesh.
#pragma once

#include "kernels/geometry/search/bvh.hpp"
#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

struct VertexCloud {
    explicit VertexCloud(const BodyKind& kind);

    std::vector<Vec3> offsets;  ///< m from the centre of mass, in the shape's axes; one for each place
    std::vector<double> areas;  ///< m²: of the triangles around each, shared out by their angles
    /// For each vertex of the shape's tessellation, its index here, or no_index if no triangle uses it.
    std::vector<std::uint32_t> of_mesh_vertex;
    double radius = 0;  ///< m to the farthest
    Bvh tree;
};

/// One for each kind of body. Throws InvalidSetting if the model has joints or asks for contact reports.
std::vector<VertexCloud> make_vertex_clouds(const Model& model);

/// For the methods that act once a vertex is inside. Throws InvalidSetting if a collider has no inside.
void require_solid_colliders(std::span<const Collider> colliders);

/// m/s: a bound on the speed of any collider's surface within `radius` of `center`.
double fastest_surface(std::span<const Collider> colliders, const Vec3& center, double radius);

}  // namespace sim::rigid
