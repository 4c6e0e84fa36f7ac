// The grid on the ground and on other planes, antialiased from the size of a pixel there.
#pragma once

#include "render/raster/camera.hpp"
#include "render/raster/part.hpp"

namespace sim::render {

/// The share of the light that the lines take from the pixel at a point of a plane.
float ruling(const Camera& camera, const Ground& ground, const Vec3f& point, const Vec3f& normal);

/// The share of the light that the lines take from the ground at every pixel, row by row. It fades away from
/// the middle of the stage.
std::vector<float> ground_ruling(const Camera& camera, const Ground& ground);

}  // namespace sim::render
