// The vertices that a pin or a handle takes hold of.
#pragma once

#include <optional>
#include <span>

#include "kernels/geometry/search/bvh.hpp"
#include "kernels/geometry/shapes/shape.hpp"

namespace sim {

/// Throws InvalidSetting, under `key`, for an index that is not below `count`.
void check_vertices(std::span<const std::uint32_t> listed, std::size_t count, const std::string& key);

/// Serves all the pins or handles of one mesh, whose vertices must outlive it. Not for several threads.
class VertexSelector {
public:
    VertexSelector(std::span<const Vec3> vertices, const Pose& pose) : vertices_(vertices), pose_(pose) {}

    /// Those `listed`, then those that the pose puts in or on the shape `inside`. Throws InvalidSetting under
    /// `key` for an index that is too large, or a shape that holds none.
    std::vector<std::uint32_t> select(std::vector<std::uint32_t> listed, const std::optional<Shape>& inside,
                                      const std::string& key);

private:
    std::vector<std::uint32_t> near(const Bounds& region);

    std::span<const Vec3> vertices_;
    Pose pose_;
    int searches_ = 0;
    std::optional<Bvh> tree_;  ///< of the placed vertices, once there have been many searches
};

}  // namespace sim
