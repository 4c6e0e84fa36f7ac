// Internal edges, which cause ghost collisions. The edge of the next tile seems to stand in the way of a body
// that slides on a floor, but the tile that the body is on hides it. A contact point is hidden if a
// neighbouring solid is nearer than its own to a point a little way out along its normal. So flush solids act
// as one surface, with no need to know how they adjoin.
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

/// Returns whether the `middle` of a flat manifold touches too, as a puck's does and a table's does not.
bool is_filled(const PlacedShape& a, const PlacedShape& b, const Vec3& middle, double size);

/// A distance function answers as Solid::distance_to does, in world axes.
using DistanceFunction = FunctionRef<SurfaceDistance(const Vec3& point, double reach)>;

/// Drops the hidden ones among the contact points from `first` on. They are those of some parts of a body
/// against the solid whose distance is `own`.
void drop_hidden_contacts(std::span<const Part> body, const Pose& pose, DistanceFunction own,
                          DistanceFunction neighbors, const ContactQuery& query, std::size_t first,
                          std::vector<ContactPoint>& contacts);

/// Answers as CollisionShape::distance_to does, in world axes.
SurfaceDistance distance_to(const PlacedShape& placed, const Vec3& point, double reach,
                            const Part* left_out = nullptr);

}  // namespace sim::collision
