// The short way out of a deep overlap.
#pragma once

#include "kernels/collision/solid/contact_points.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::collision {

/// Adds the contact points within `margin`, with the first shape moved by `shift`. False if the overlap is
/// deep there.
using ShiftedLook = FunctionRef<bool(const Vec3& shift, double margin, std::vector<ContactPoint>& contacts)>;

/// Adds the contact points of the nearest place at which `a` would be free of `b`, with separations less the
/// way there.
void find_penetration_contacts(const PlacedShape& a, const PlacedShape& b, const ContactQuery& query,
                               ShiftedLook look, std::vector<ContactPoint>& contacts);

}  // namespace sim::collision
