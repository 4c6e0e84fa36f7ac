// How far the ray of each sample runs through a liquid before it meets something solid.
#pragma once

#include "render/raster/depth_buffer.hpp"

namespace sim::render {

/// How far behind the camera's target a point of this nearness is. Nothing counts as far beyond the stage.
inline float depth_of(const Camera& camera, float nearness) {
    constexpr float deepest = 8;
    const float bounded = max(nearness, -deepest / (1 + deepest * camera.convergence));
    return -bounded / (1 + bounded * camera.convergence);
}

/// For each sample, row by row, along the camera's axis. Each face that the ray enters adds its distance from
/// the solid, and each that it leaves takes its own away, so any number of drops and sheets need no sorting.
/// The surface need not be closed where a solid hides it.
std::vector<float> thickness_before(const DepthBuffer& solid, const Part& liquid);

}  // namespace sim::render
