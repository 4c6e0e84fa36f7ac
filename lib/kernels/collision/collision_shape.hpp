// A shape made ready for contact. Two shapes touch where a feature of one comes near a feature of the other,
// so a concave shape needs no decomposition.
#pragma once

#include "kernels/collision/features/distance_grid.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/geometry/shapes/collider.hpp"

namespace sim::collision {

/// Surfaces within this share of the smaller body's size are in contact even if nothing moves them.
inline constexpr double skin_share = 0.015;
/// A ledge lower than this share is slid over, like the seam between two tiles.
inline constexpr double graze_share = 1e-3;

struct Boundary;
class MeshFeatures;

/// One shape of a union, or the whole of any other shape.
struct Part {
    enum class Kind { round, box, cylinder, plane, other };  // round: a sphere or a capsule

    Kind kind = Kind::other;
    std::shared_ptr<const Solid> solid;
    Pose pose;          ///< of a primitive; a plane's y axis is its normal
    double radius = 0;  ///< m, of a round part or a cylinder
    Vec3 half;          ///< m: half the sides of a box; y alone for the axis of a round part or a cylinder
    std::shared_ptr<const MeshFeatures> mesh;  ///< of a mesh or a grid
    std::shared_ptr<const Boundary> boundary;  ///< of any other shape
    std::shared_ptr<const DistanceGrid> grid;  ///< of a fine mesh

    bool is_convex() const { return kind != Kind::other; }
};

/// In the axes that the shape's pose is given in.
struct CollisionShape {
    std::vector<Part> parts;
    Bvh tree;  ///< of the parts, if there are several
    Bounds bounds;
    double size = infinity;  ///< m: about a body's least width. Every tolerance is a share of it.
    double reach = 0;        ///< m from the centre of mass to the farthest point; bodies only
    double swing = 0;        ///< m/rad: the most that turning moves the surface, which for a ball is nothing

    bool is_convex() const { return parts.size() == 1 && parts.front().is_convex(); }
    bool is_plane() const { return is_convex() && parts[0].kind == Part::Kind::plane; }
    bool is_ball() const { return is_convex() && parts[0].kind == Part::Kind::round && parts[0].half.y == 0; }

    /// As Solid::distance_to, for all of the parts but `left_out`.
    SurfaceDistance distance_to(const Vec3& point, double within, const Part* left_out = nullptr) const;
};

struct PlacedShape {
    const CollisionShape* shape = nullptr;
    Pose pose;
};

/// The shape of a body whose centre of mass is at `center`.
CollisionShape make_body_shape(const std::shared_ptr<const Solid>& solid, const Vec3& center, double size);

/// The shape of a collider, which is made anew whenever its shape has changed.
class ColliderShape {
public:
    /// For the collider as it is now. One that deforms is given no features, and
    /// so touches nothing, unless `is_near_a_body`.
    const CollisionShape& update(const Collider& collider, bool is_near_a_body);

private:
    std::shared_ptr<const Solid> solid_;
    bool is_lasting_ = false;
    std::shared_ptr<const MeshFeatures> last_mesh_;  ///< of one that deforms, for its links
    CollisionShape shape_;
};

}  // namespace sim::collision
