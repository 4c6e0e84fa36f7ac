// What the searches for the contacts of strands take and give.
#pragma once

#include "kernels/rods/rod.hpp"

namespace sim::rods {

/// A strand among others that are stepped together.
struct Strand {
    Rod* rod = nullptr;
    std::uint32_t index = 0;  ///< among those of its rod
    std::uint32_t first = 0;  ///< its first node among those of all

    std::uint32_t last() const { return first + rod->segments(); }
    double radius() const { return rod->settings().radius; }
    /// m, about that of each segment.
    double spacing() const { return rod->rest()[rod->first_node(index)].length; }
    /// A node's index in the rod.
    std::uint32_t in_rod(std::uint32_t node) const { return rod->first_node(index) + node - first; }
};

/// The straight paths of the nodes of some strands through a substep.
struct Sweep {
    std::span<const Strand> strands;
    std::span<const Vec3> start, move;  ///< m
    double seconds = 0;
    double fall = 0;  ///< m that gravity may add to a path
    /// Before a substep, a search finds all that may come to touch. Once it `is_taken`, only what has gone
    /// too deep.
    bool is_taken = false;
};

/// A point of a strand that is to be kept from something by a plane.
struct Touch {
    enum class Kind : std::uint8_t { solid, strand, face };

    Kind kind = Kind::solid;
    std::uint32_t strand = 0, node = 0;
    double along = 0;         ///< the share of the way to the next node
    std::uint32_t other = 0;  ///< a solid, the first node of a segment, or a face, as the search counts them
    /// On a solid, the place of the centre line as it touches. On a segment or a face, the weights of its
    /// corners.
    Vec3 there;
    Vec3 normal;     ///< the way in which the strand is pushed
    double gap = 0;  ///< m from the plane as the substep begins; negative if they overlap
    double friction = 0;
    std::uint64_t key = 0;    ///< of the other side
    double other_radius = 0;  ///< m, of a segment
};

}  // namespace sim::rods
