// The points at which two shapes touch or nearly do.
#pragma once

#include "kernels/collision/collision_shape.hpp"

namespace sim::collision {

struct ContactPoint {
    Vec3 point;             ///< m, on the surface of the first
    Vec3 normal;            ///< of unit length, from the second shape to the first
    double separation = 0;  ///< m; negative where they overlap
    double closing =
        0;  ///< m by which the present velocities narrow the separation in a step; for the caller to fill

    Vec3 point_on_second() const { return point - normal * separation; }
    /// With the two shapes swapped.
    ContactPoint reversed() const { return {point_on_second(), -normal, separation, closing}; }
};

/// How closely to look at a pair.
struct ContactQuery {
    double margin = 0;  ///< m: the greatest separation that counts
    double size = 0;    ///< m, of the smaller body
};

/// Adds the contact points of two placed shapes, in world axes. The first is a body's. They are the local
/// minima of the distance, and the other corners of a contact that is nearly flat. Where the shapes overlap
/// deeply, they are those of the nearest place at which the first would be free, less the way there.
void find_contact_points(const CollisionShape& a, const Pose& pose_a, const CollisionShape& b,
                         const Pose& pose_b, const ContactQuery& query, std::vector<ContactPoint>& contacts);

/// Boxes by their poses and half sides: the separating axis test, then one face clipped by the other.
void find_box_contacts(const Pose& pose_a, const Vec3& half_a, const Pose& pose_b, const Vec3& half_b,
                       const ContactQuery& query, std::vector<ContactPoint>& contacts);

/// A placed part against the half-space under `point`, with that plane's `normal`.
void find_plane_contacts(const Part& part, const Pose& pose, const Vec3& point, const Vec3& normal,
                         const ContactQuery& query, std::vector<ContactPoint>& contacts);

}  // namespace sim::collision
