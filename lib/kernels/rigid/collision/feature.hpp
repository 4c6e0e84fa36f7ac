// The corners, edges and faces of a surface. What is flat or hollow cannot be the first to touch, so only
// edges that stand out, and their ends, count.
#pragma once

#include "kernels/rigid/collision/carrier.hpp"

namespace sim::rigid {

/// A sphere is a corner with a radius, and a capsule two such corners and a ridge.
struct Feature : Carrier {
    enum class Role : std::uint8_t { corner, ridge, rim, face };  // a ridge is straight, and a rim is curved

    Role role = Role::face;
    /// Whether a hollow edge meets a ridge at its low and its high end, so that it may go on under the
    /// surface.
    std::array<bool, 2> is_rooted{};
    std::uint32_t index = 0;   ///< of the vertex, triangle, list of ways or rim that tells the rest
    Vec3 center;               ///< of a ball that holds it
    double extent = 0;         ///< m, that ball's radius
    double low = 0, high = 0;  ///< m along the axis to the ends of a ridge
    std::array<Vec3, 2> ways;  ///< from a ridge into each of its faces
    Vec3 outward;  ///< amid the normals of a ridge, or of a corner that has a hollow edge; else zero

    bool is_surface() const { return role == Role::face || radius != 0; }
    bool is_curved() const { return role == Role::rim || radius != 0; }
};

/// Where a point of a feature's carrier lies.
enum class Fit : std::uint8_t {
    off,
    on,
    /// At a hollow edge or a little under it, where something that has sunk into one wall meets the next.
    cornered,
};

}  // namespace sim::rigid
