// Many contact points boiled down to a few flat manifolds.
#pragma once

#include <array>

#include "kernels/collision/solid/contact_points.hpp"

namespace sim::collision {

inline constexpr std::size_t most_points = 4;

/// Contact points that share the normal of the first, which is the deepest.
struct Manifold {
    std::array<const ContactPoint*, most_points> points{};
    std::uint32_t count = 0;
};

/// Takes the deepest of `contacts` and those that face the same way, and keeps the ones that hold a body of
/// the given size best. What is taken moves to the front, and `contacts` is narrowed to the rest.
Manifold take_manifold(std::span<ContactPoint>& contacts, double size);

}  // namespace sim::collision
