// Two meshes, projected onto one sphere and merged into a mesh that holds every vertex and edge of both
// (Kent, Carlson and Parent 1992, "Shape transformation for polyhedral objects").
#pragma once

#include <optional>
#include <span>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::morph {

/// A point of a mesh, between up to three of its vertices.
struct SurfaceSpot {
    Triangle vertices{};
    Vec3 weights;  ///< they sum to 1

    Vec3 of(std::span<const Vec3> values) const {
        return values[vertices[0]] * weights.x + values[vertices[1]] * weights.y +
               values[vertices[2]] * weights.z;
    }
};

struct Overlay {
    /// Where each vertex is on either mesh. The first mesh's own come first, in their order.
    std::vector<SurfaceSpot> on_first, on_second;
    std::vector<Triangle> triangles;  ///< each lies within one triangle of either mesh
};

/// Each centre sees the whole of its mesh. None if it sees a triangle as too thin to tell its sides apart.
std::optional<Overlay> overlay(const Mesh& first, const Vec3& first_center, const Mesh& second,
                               const Vec3& second_center);

}  // namespace sim::morph
