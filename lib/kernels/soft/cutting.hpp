// What a closed surface leaves of one tetrahedron: the connected parts of the solid in it, and their moments.
#pragma once

#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/soft/element.hpp"

namespace sim::soft {

/// The moments of a region up to the second, in coordinates in which its tetrahedron is regular.
class Moments {
public:
    static Moments whole();

    /// The region's volume over the tetrahedron's.
    double share() const { return share_; }
    Barycentric centroid() const;
    /// Four points of equal weight that have these moments.
    std::array<Barycentric, points_in_element> points() const;

    void add_point(const Barycentric& at, double share);
    /// Takes it away if the corners are wound the other way.
    void add_tetrahedron(const std::array<Vec3, 4>& corners);
    void add(const Moments& other, double factor);

private:
    double share_ = 0;
    Vec3 first_;
    Mat3 second_;
};

struct Cut {
    /// What lies in the tetrahedron of one triangle of the surface.
    struct Facet {
        std::uint32_t triangle = 0;
        std::uint32_t part = 0;
        unsigned faces = 0;  ///< bit k is set if it reaches the face opposite corner k
    };

    std::vector<Moments> parts;
    std::vector<Facet> facets;  ///< in the order of their triangles; none if the surface passes by
    /// The part at a certain point of each face, the same for both tetrahedra that have the face.
    std::array<std::uint32_t, 4> part_at_face{no_index, no_index, no_index, no_index};
};

/// `triangles` are those of the surface that may meet the tetrahedron, in rising order. None of them may lie
/// in one of its faces.
Cut cut(const Tetrahedron& tetrahedron, const Mesh& surface, const MeshEdges& edges,
        std::span<const std::uint32_t> triangles);

}  // namespace sim::soft
