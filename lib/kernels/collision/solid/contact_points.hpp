// The narrow phase between two solids: the points at which they touch or nearly do.
#pragma once

#include "kernels/collision/shapes/collision_shape.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::collision {

struct ContactPoint {
    Vec3 point;             ///< m; it is on the surface of the first shape
    Vec3 normal;            ///< a unit vector from the second shape to the first
    double separation = 0;  ///< m; it is negative where they overlap
    /// The caller fills in by how many metres the velocities narrow the separation in a step.
    double closing = 0;

    Vec3 point_on_second() const { return point - normal * separation; }
    /// Returns the same contact with the two shapes swapped.
    ContactPoint reversed() const { return {point_on_second(), -normal, separation, closing}; }
};

/// A query says how closely to look at a pair.
struct ContactQuery {
    double margin = 0;  ///< m: the greatest separation that counts
    double size = 0;    ///< m: the smaller body's size
};

/// Adds the contact points of two placed shapes, in world axes. The first shape is a body's. The points are
/// the local minima of the distance, and the other corners of a contact that is nearly flat. Where the shapes
/// overlap deeply, they are those of the nearest place at which the first would be free, less the way there.
void find_contact_points(const CollisionShape& a, const Pose& pose_a, const CollisionShape& b,
                         const Pose& pose_b, const ContactQuery& query, std::vector<ContactPoint>& contacts);

/// Adds the contact points of two boxes, which are given by their poses and half sides.
void find_box_contacts(const Pose& pose_a, const Vec3& half_a, const Pose& pose_b, const Vec3& half_b,
                       const ContactQuery& query, std::vector<ContactPoint>& contacts);

/// Adds the contact points of a placed part with the half-space under the plane through `point`.
void find_plane_contacts(const Part& part, const Pose& pose, const Vec3& point, const Vec3& normal,
                         const ContactQuery& query, std::vector<ContactPoint>& contacts);

/// A shifted query adds the contact points within `margin`, with the first shape moved by `shift`. It returns
/// false if the overlap is deep there.
using ShiftedQuery = FunctionRef<bool(const Vec3& shift, double margin, std::vector<ContactPoint>& contacts)>;

/// Adds the contact points of the nearest place at which `a` would be free of `b`, with separations less the
/// way there.
void find_penetration_contacts(const PlacedShape& a, const PlacedShape& b, const ContactQuery& query,
                               ShiftedQuery look, std::vector<ContactPoint>& contacts);

}  // namespace sim::collision
