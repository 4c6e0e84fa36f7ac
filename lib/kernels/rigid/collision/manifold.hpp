// Many touches boiled down to a few flat patches.
#pragma once

#include <array>

#include "kernels/rigid/collision/touch.hpp"

namespace sim::rigid {

inline constexpr std::size_t most_points = 4;

/// Touches that share the normal of the first, which is the deepest.
struct Manifold {
    std::array<const Touch*, most_points> touches{};
    std::uint32_t count = 0;
};

/// Takes the deepest of `touches` and those that face the same way, and keeps the ones that hold a body of
/// the given size best. What is taken moves to the front, and `touches` is narrowed to the rest.
Manifold take_manifold(std::span<Touch>& touches, double size);

}  // namespace sim::rigid
