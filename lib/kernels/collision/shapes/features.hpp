// The features of a surface: its corners, edges and faces. A mesh has its own. Any other solid has the exact
// planes, spheres and cylinders of its boundary representation, and the curves in which they meet.
//
// A flat or concave edge cannot be the first to touch anything, so only convex edges and their ends count. A
// straight convex edge is called a ridge here, and a curved one a rim.
#pragma once

#include "kernels/collision/shapes/carrier.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/search/bvh.hpp"

namespace sim::collision {

/// A feature is a piece of a carrier. A sphere is a corner with a radius, and a capsule is two such corners
/// and a ridge.
struct Feature : Carrier {
    enum class Role : std::uint8_t { corner, ridge, rim, face };

    Role role = Role::face;
    /// Tells whether a concave edge meets a corner, or the low and the high end of a ridge. Such a feature
    /// may go on under the surface.
    std::array<bool, 2> is_rooted{};
    std::uint32_t index = 0;   ///< the vertex, triangle, list of edges or rim that it refers to
    Vec3 center;               ///< the centre of its bounding sphere
    double extent = 0;         ///< m: the radius of that sphere
    double low = 0, high = 0;  ///< m along the axis to the ends of a ridge
    std::array<Vec3, 2> ways;  ///< the directions from a ridge into each of its faces
    Vec3 outward;              ///< the mean normal of a ridge or a corner

    bool is_surface() const { return role == Role::face || radius != 0; }
    bool is_curved() const { return role == Role::rim || radius != 0; }
};

/// Returns whether `direction` leads into the solid from a corner or an edge. The lean cannot tell that,
/// since a pit is as level as a peak. Only a corner with a concave edge can be a steep pit.
inline bool faces_away(const Vec3& outward, bool has_concave_edge, const Vec3& direction) {
    return dot(outward, direction) < (has_concave_edge ? 0 : -0.5);
}

/// Tells whether a point of a feature's carrier lies on the feature.
enum class Fit : std::uint8_t {
    off,
    on,
    /// The point is at a concave edge or a little under it, where something that has sunk into one wall meets
    /// the next.
    cornered,
};

/// A curved edge. The feature of a circular one has the circle's centre and axis.
struct Rim {
    CarrierPair sides;
    std::vector<Vec3> stations;  ///< points along it, at most 30° apart; a whole circle repeats the first
    double radius = 0;           ///< m: a circle's radius, or zero for any other curve
    bool is_closed = false;
};

/// The boundary representation of a primitive, an intersection or a difference. A face keeps no outline: the
/// solid is asked whether a point of its carrier lies on it.
struct Boundary {
    std::vector<Feature> features;
    Bvh tree;  ///< it holds the features
    std::vector<Rim> rims;
    std::vector<std::vector<Vec3>> corner_edges;  ///< the directions in which edges leave each corner
    std::vector<Vec3> inner_points;               ///< a few points just under the surface
    double least_width = 1;                       ///< m: the least width of its primitives

    double greatest_radius = 0;  ///< m: the greatest radius of its faces

    /// Returns a length that is small beside the shape, and large beside the rounding at `point`.
    double epsilon_at(const Vec3& point) const {
        return 1e-8 * least_width + 1e-14 * (abs(point.x) + abs(point.y) + abs(point.z) + greatest_radius);
    }

    /// Returns whether the surface of `solid`, whose boundary this is, has this point and this normal. Edges
    /// count.
    bool has_face_at(const Solid& solid, const Vec3& point, const Vec3& normal) const;
};

/// Returns null if any part of the solid is a shell.
std::shared_ptr<const Boundary> make_boundary(const Solid& solid, OpenMesh open);

/// Returns the boundary of a capsule, or of a sphere if `from` is `to`.
std::shared_ptr<const Boundary> make_round_boundary(const Vec3& from, const Vec3& to, double radius);

/// The features of a mesh are made as they are needed, from the mesh's own triangles and tree.
class MeshFeatures {
public:
    /// `surface` must outlive it. `like` may be the features of another refit of the same mesh, whose links
    /// it then shares.
    explicit MeshFeatures(const MeshSurface& surface, const MeshFeatures* like = nullptr);

    const MeshSurface& surface() const { return *surface_; }

    /// Adds a triangle's face, with its back if it is a shell's, and the ridges and corners that belong to
    /// it.
    void add_features(std::uint32_t triangle, std::vector<Feature>& features) const;

    Feature corner(std::uint32_t vertex) const {
        const Vec3& point = surface_->vertices()[vertex];
        return {{Core::point, point}, Feature::Role::corner, {}, vertex, point};
    }

    /// Returns whether a ridge ends at the vertex.
    bool is_corner(std::uint32_t vertex) const { return vertices_[vertex].has_convex_edge; }
    /// Returns whether the triangle's vertex `k` is a corner that belongs to it. Each belongs to one
    /// triangle.
    bool owns_corner(std::uint32_t triangle, std::size_t k) const {
        return (owned_corners_[triangle] >> k & 1) != 0;
    }

    /// Returns the greatest sine by which an edge of the vertex rises along `direction`, or anything above
    /// `limit`.
    double lean(std::uint32_t vertex, const Vec3& direction, double limit) const;

    struct FaceFit {
        Fit fit = Fit::off;
        Vec3 next_normal;  ///< the normal of the face that the point lies under, if there is one
    };
    /// Classifies the foot of `point` on a face. It is on it within `rounding`, and cornered up to `depth`
    /// beyond.
    FaceFit fit(std::uint32_t face, const Vec3& point, double rounding, double depth) const;

private:
    /// The links are the topology, which a refit keeps.
    struct Links {
        /// The triangle across each edge, or no_index unless there is just one.
        std::vector<Triangle> neighbors;
        std::vector<std::uint32_t> ring_starts, rings;  ///< the vertices round each vertex
    };
    enum class EdgeKind : std::int8_t { concave = -1, flat = 0, convex = 1, border = 2 };
    struct Vertex {
        Vec3 outward;  ///< it is zero for a shell
        bool has_convex_edge = false, has_concave_edge = false;
    };

    static std::shared_ptr<const Links> link(const MeshSurface& surface);
    EdgeKind classify_edge(std::uint32_t triangle, std::size_t k) const;
    void describe_vertices();
    Feature ridge(std::uint32_t triangle, std::size_t k) const;

    const MeshSurface* surface_;
    std::shared_ptr<const Links> links_;
    std::vector<std::array<EdgeKind, 3>> edge_kinds_;
    std::vector<Vertex> vertices_;
    std::vector<std::uint8_t> owned_corners_;
};

}  // namespace sim::collision
