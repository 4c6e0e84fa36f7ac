// What a user says about the part of a deformable that is held in place.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/core/follow.hpp"
#include "kernels/geometry/shapes/shape.hpp"
#include "kernels/math/track.hpp"

namespace sim {

/// Holds the vertices listed, and those inside the shape.
struct Pin {
    std::vector<std::uint32_t> vertices;
    std::optional<Shape> inside;   ///< in world space
    Track<Vec3> offset;            ///< m from the pin's place, in world axes
    std::optional<Follow> follow;  ///< looked up by the scene, which then carries or attaches the pin
};

}  // namespace sim
