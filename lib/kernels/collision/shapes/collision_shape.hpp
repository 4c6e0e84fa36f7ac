// A collision shape is a solid made ready for the narrow phase. Two of them touch where a feature of one
// comes near a feature of the other, so a concave shape needs no convex decomposition.
#pragma once

#include <map>

#include "kernels/fields/distance_field.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/geometry/shapes/collider.hpp"

namespace sim::collision {

/// Surfaces within this share of the smaller body's size are in contact even if nothing moves them.
inline constexpr double skin_share = 0.015;
/// A ledge lower than this share of the size is slid over, so that the seam between two tiles stops nothing.
inline constexpr double graze_share = 1e-3;

struct Boundary;
class MeshFeatures;

/// A part is one member of a union, or the whole of any other shape.
struct Part {
    enum class Kind { round, box, cylinder, plane, other };  // a round part is a sphere or a capsule

    Kind kind = Kind::other;
    std::shared_ptr<const Solid> solid;
    Pose pose;          ///< a primitive's pose; a plane's y axis is its normal
    double radius = 0;  ///< m: the radius of a round part or a cylinder
    Vec3 half;          ///< m: a box's half sides; a round part or a cylinder has its half length in y
    std::shared_ptr<const MeshFeatures> mesh;  ///< only a mesh or a grid has these
    std::shared_ptr<const Boundary> boundary;  ///< every other shape has this
    std::shared_ptr<const DistanceGrid> grid;  ///< only a fine, closed mesh has this

    bool is_convex() const { return kind != Kind::other; }
};

/// Its vectors are in the axes that the shape's pose is given in.
struct CollisionShape {
    std::vector<Part> parts;
    Bvh tree;  ///< it holds the parts, if there are several
    Bounds bounds;
    double size = infinity;  ///< m: about a body's least width. Every tolerance is a share of it.
    double reach = 0;        ///< m: a body's bounding radius about its centre of mass
    double swing = 0;        ///< m/rad: the most that turning moves the surface; zero for a ball

    bool is_convex() const { return parts.size() == 1 && parts.front().is_convex(); }
    bool is_plane() const { return is_convex() && parts[0].kind == Part::Kind::plane; }
    bool is_ball() const { return is_convex() && parts[0].kind == Part::Kind::round && parts[0].half.y == 0; }

    /// Answers as Solid::distance_to does, for all of the parts but `left_out`.
    SurfaceDistance distance_to(const Vec3& point, double within, const Part* left_out = nullptr) const;

    /// Sets the size, the reach and the swing for a body whose centre of mass is at `center`.
    void fit_to_body(const Vec3& center, double body_size);
};

struct PlacedShape {
    const CollisionShape* shape = nullptr;
    Pose pose;
};

/// Returns the collision shape of a body whose centre of mass is at `center`.
CollisionShape make_body_shape(const std::shared_ptr<const Solid>& solid, const Vec3& center, double size);

/// Keeps a collider's collision shape, and makes it anew whenever the solid has changed.
class ColliderShape {
public:
    /// The shapes that have been made of solids that do not deform, so that like colliders share one.
    using Known = std::map<std::shared_ptr<const Solid>, std::shared_ptr<const CollisionShape>>;

    /// Returns the shape as the collider is now. Unless `is_near_a_body`, a collider that deforms is given no
    /// features, and so touches nothing.
    const CollisionShape& update(const Collider& collider, bool is_near_a_body, Known* known = nullptr);

private:
    std::shared_ptr<const Solid> solid_;
    std::shared_ptr<const MeshFeatures> last_mesh_;  ///< a deforming mesh reuses the links of its last shape
    std::shared_ptr<const CollisionShape> lasting_;  ///< null while the collider deforms
    CollisionShape deformed_;
};

}  // namespace sim::collision
