// What the pins of a deformable hold, and the bodies that carry them.
#pragma once

#include <cstdint>

#include "kernels/coupling/bodies.hpp"

namespace sim::coupling {

/// A point that a pin holds.
struct Hold {
    std::uint32_t point = 0;  ///< the solver's own index of what is held
    std::uint32_t pin = 0;    ///< index into the pins of its settings
    Vec3 first_place;         ///< m, before any offset
    Vec3 place;  ///< m, at the end of the coming step; whoever carries the pin sets it every step
    bool is_attached = false;  ///< to a body, which then decides its place
    Pose axes{};               ///< of what carries it, likewise at the end of the coming step
};

/// By rows, in which a hold keeps its place on a triangle. The last is the normal, or zero if there is no
/// area.
inline Mat3 axes_of_triangle(const Mat3& corners) {
    const Vec3 along = normalized(corners.y - corners.x),
               normal = normalized(cross(along, corners.z - corners.x));
    return {along, cross(normal, along), normal};
}

/// A body to which a pin is tied.
struct Carrier {
    std::uint32_t body = 0;
    BodyMotion motion;
    Vec3 center_of_mass;  ///< m, in the body's axes
};

}  // namespace sim::coupling
