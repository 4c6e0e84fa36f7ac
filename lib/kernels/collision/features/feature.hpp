// The corners, edges and faces of a surface. What is flat or hollow cannot be the first to touch, so only
// edges that stand out, and their ends, count.
#pragma once

#include "kernels/collision/features/carrier.hpp"

namespace sim::collision {

/// A sphere is a corner with a radius, and a capsule two such corners and a ridge.
struct Feature : Carrier {
    enum class Role : std::uint8_t { corner, ridge, rim, face };  // a ridge is straight, and a rim is curved

    Role role = Role::face;
    /// Whether a hollow edge meets a corner, or the low and the high end of a ridge, which may then go on
    /// under the surface.
    std::array<bool, 2> is_rooted{};
    std::uint32_t index = 0;   ///< of the vertex, triangle, list of ways or rim that tells the rest
    Vec3 center;               ///< of a ball that holds it
    double extent = 0;         ///< m, that ball's radius
    double low = 0, high = 0;  ///< m along the axis to the ends of a ridge
    std::array<Vec3, 2> ways;  ///< from a ridge into each of its faces
    Vec3 outward;              ///< amid the normals of a ridge or a corner

    bool is_surface() const { return role == Role::face || radius != 0; }
    bool is_curved() const { return role == Role::rim || radius != 0; }
};

/// Whether `direction` leads into the solid from a corner or an edge, which its lean cannot tell: a pit is as
/// level as a peak. Only a corner with a hollow edge can be a steep pit.
inline bool faces_away(const Vec3& outward, bool has_hollow, const Vec3& direction) {
    return dot(outward, direction) < (has_hollow ? 0 : -0.5);
}

/// Where a point of a feature's carrier lies.
enum class Fit : std::uint8_t {
    off,
    on,
    /// At a hollow edge or a little under it, where something that has sunk into one wall meets the next.
    cornered,
};

}  // namespace sim::collision
