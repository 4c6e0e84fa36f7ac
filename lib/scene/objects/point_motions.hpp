// What an object whose elements are points offers to those that follow it.
#pragma once

#include <span>

#include "scene/object.hpp"

namespace sim::scene {

inline std::vector<Motion> motions_of_points(std::span<const Vec3> positions,
                                             std::span<const Vec3> velocities) {
    std::vector<Motion> motions(positions.size());
    for (std::size_t i = 0; i < motions.size(); ++i) motions[i] = {{positions[i]}, velocities[i]};
    return motions;
}

}  // namespace sim::scene
