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

/// The field of one solid at the nodes as a substep begins, which the search after the substep needs again.
struct SolidSamples {
    const Solid* solid = nullptr;
    std::uint32_t index = 0;
    std::vector<SurfaceDistance> at_nodes;
    std::vector<double> sights;  ///< m by strand, beyond which they only tell that the solid is farther
};

/// Adds the nodes that touch a solid, and the points between them that a corner or a thin part touches.
/// `samples` is scratch that lasts through the substep.
void find_solid_touches(const Sweep& sweep, std::span<const NearSolid> solids,
                        std::vector<SolidSamples>& samples, std::vector<Touch>& touches);

}  // namespace sim::rods
