// The vertices that a pin or a handle takes hold of.
#pragma once

#include <optional>
#include <span>

#include "kernels/geometry/shapes/shape.hpp"

namespace sim {

/// Those `listed`, then those that `pose` puts in or on the shape `inside`. Throws InvalidSetting under `key`
/// for an index that is too large, or a shape that holds none.
std::vector<std::uint32_t> select_vertices(std::vector<std::uint32_t> listed,
                                           const std::optional<Shape>& inside, std::span<const Vec3> vertices,
                                           const Pose& pose, const std::string& key);

}  // namespace sim
