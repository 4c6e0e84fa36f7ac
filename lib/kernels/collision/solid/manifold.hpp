// Manifold reduction: from many contact points to a few flat manifolds of up to four. Four points hold a face
// against tilting in every direction, and any more would only repeat their constraints.
#pragma once

#include <array>

#include "kernels/collision/solid/contact_points.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::collision {

inline constexpr std::size_t most_points = 4;

/// A manifold's points share the normal of the first, which is the deepest.
struct Manifold {
    std::array<const ContactPoint*, most_points> points{};
    std::uint32_t count = 0;
};

/// Takes the deepest of `contacts` and those that face the same way, and keeps the ones that hold a body of
/// the given size best. What is taken moves to the front, and `contacts` is narrowed to the rest.
Manifold take_manifold(std::span<ContactPoint>& contacts, double size);

/// Returns the mean distance of the area in contact from its middle, over that of the manifold's points. It
/// decides the friction against twisting. It is 1 for a table's feet or a ring, 2/3 for a disc, 0.54 for a
/// square and 1/2 for a line.
double spread_of(const Manifold& manifold, const PlacedShape& a, const PlacedShape& b, double size);

struct RigidMotion {
    Vec3 center;    ///< m
    Vec3 velocity;  ///< m/s at the centre
    Vec3 spin;      ///< rad/s
};

/// Returns the least-squares fit to the velocities at a manifold's points. Points in a line leave a spin
/// open, so none is inferred from lever arms under `least_arm`.
RigidMotion fit_rigid_motion(const Manifold& manifold, FunctionRef<Vec3(const ContactPoint&)> velocity_at,
                             double least_arm);

}  // namespace sim::collision
