// Flush solids as one surface. The edge of the next tile seems to stand in the way of a body on a floor, but
// the tile that the body is on hides it.
#pragma once

#include "kernels/core/function_ref.hpp"
#include "kernels/rigid/collision/touch.hpp"

namespace sim::rigid {

/// `touches` are those of `body` against `collider`. Drops those whose normal a neighbour covers. If the body
/// has sunk into the seam, its touches with the surface that goes on over the seam take their place.
void drop_hidden_touches(const PlacedForm& body, const PlacedForm& collider,
                         std::span<const PlacedForm> neighbors, const Scrutiny& scrutiny,
                         std::vector<Touch>& touches);

/// Whether the `middle` of a flat patch of touches touches too: yes for a puck's face, no for a table's feet.
bool is_filled(const PlacedForm& a, const PlacedForm& b, const Vec3& middle, double size);

/// As Solid::distance_to, in world axes.
using DistanceField = FunctionRef<SurfaceDistance(const Vec3& point, double reach)>;

/// The same for the touches from `first` on, of some parts of a body against the solid that has the field
/// `own`.
void drop_hidden_touches(std::span<const Part> body, const Pose& pose, DistanceField own,
                         DistanceField neighbors, const Scrutiny& scrutiny, std::size_t first,
                         std::vector<Touch>& touches);

/// As Form::distance_to, in world axes.
SurfaceDistance distance_to(const PlacedForm& placed, const Vec3& point, double reach,
                            const Part* left_out = nullptr);

}  // namespace sim::rigid
