// Strands against bodies and colliders, through the solids' distance fields.
#pragma once

#include "kernels/rods/contact/touch.hpp"

namespace sim::rods {

/// A solid, or one part of a union, as a substep begins. It moves evenly through that.
struct NearSolid {
    Collider solid;
    std::uint32_t index = 0;  ///< among the bodies and colliders of the island
    bool is_body = false;
};

/// Adds the nodes that touch a solid, and the points between them that a corner or a thin part touches.
void find_solid_touches(const Sweep& sweep, std::span<const NearSolid> solids, std::vector<Touch>& touches);

}  // namespace sim::rods
