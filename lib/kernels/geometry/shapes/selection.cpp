#include "kernels/geometry/shapes/selection.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/solid.hpp"

namespace sim {

std::vector<std::uint32_t> select_vertices(std::vector<std::uint32_t> listed,
                                           const std::optional<Shape>& inside, std::span<const Vec3> vertices,
                                           const Pose& pose, const std::string& key) {
    const std::size_t listed_count = listed.size();
    for (std::size_t index = 0; index < listed_count; ++index) {
        if (listed[index] < vertices.size()) continue;
        throw InvalidSetting(key + ".vertices." + std::to_string(index),
                             "there is no vertex " + std::to_string(listed[index]) + "; the last is " +
                                 std::to_string(vertices.size() - 1));
    }
    if (!inside) return listed;
    // m. A vertex on the surface counts as inside, however it was rounded.
    constexpr double tolerance = 1e-9;
    std::vector<std::string> repairs;
    const auto region = make_solid(*inside, repairs, OpenMesh::capped);
    for (std::uint32_t vertex = 0; vertex < vertices.size(); ++vertex) {
        if (region->distance_to(pose.to_world(vertices[vertex]), tolerance).distance <= tolerance)
            listed.push_back(vertex);
    }
    if (listed.size() == listed_count)
        throw InvalidSetting(key + ".inside", "no vertex is inside this shape, which is in world space");
    return listed;
}

}  // namespace sim
