// Flush solids as one surface. The edge of the next tile seems to stand in the way of a body on a floor, but
// the tile that the body is on hides it.
#pragma once

#include "kernels/collision/solid/contact_points.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::collision {

/// `contacts` are those of `body` against `collider`. Drops those whose normal a neighbour covers. If the
/// body has sunk into the seam, its contact points with the surface that goes on over the seam take their
/// place.
void drop_hidden_contacts(const PlacedShape& body, const PlacedShape& collider,
                          std::span<const PlacedShape> neighbors, const ContactQuery& query,
                          std::vector<ContactPoint>& contacts);

/// Whether the `middle` of a flat manifold of contact points touches too: yes for a puck's face, no for a
/// table's feet.
bool is_filled(const PlacedShape& a, const PlacedShape& b, const Vec3& middle, double size);

/// As Solid::distance_to, in world axes.
using DistanceField = FunctionRef<SurfaceDistance(const Vec3& point, double reach)>;

/// The same for the contact points from `first` on, of some parts of a body against the solid that has the
/// field `own`.
void drop_hidden_contacts(std::span<const Part> body, const Pose& pose, DistanceField own,
                          DistanceField neighbors, const ContactQuery& query, std::size_t first,
                          std::vector<ContactPoint>& contacts);

/// As CollisionShape::distance_to, in world axes.
SurfaceDistance distance_to(const PlacedShape& placed, const Vec3& point, double reach,
                            const Part* left_out = nullptr);

}  // namespace sim::collision
