// The PC2 point cache, which Blender's Mesh Cache modifier plays: a header, and then each sample's vertices.
#pragma once

#include <span>
#include <string>

#include "kernels/math/vector.hpp"

namespace sim::formats {

std::string pc2_header(std::size_t vertices, std::size_t samples, int first_frame, int frames_per_sample);

/// Writes single precision, which is all the format has.
std::string pc2_sample(std::span<const Vec3> vertices);

}  // namespace sim::formats
