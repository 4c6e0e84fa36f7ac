#include "kernels/geometry/shapes/selection.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/solid.hpp"

namespace sim {

void check_vertices(std::span<const std::uint32_t> listed, std::size_t count, const std::string& key) {
    for (std::size_t index = 0; index < listed.size(); ++index) {
        if (listed[index] < count) continue;
        throw InvalidSetting(key + ".vertices." + std::to_string(index),
                             "there is no vertex " + std::to_string(listed[index]) + "; the last is " +
                                 std::to_string(count - 1));
    }
}

/// All that are in the region and some others, in rising order.
std::vector<std::uint32_t> VertexSelector::near(const Bounds& region) {
    constexpr int few = 32;  // a tree costs about as much as this many passes over the vertices
    std::vector<std::uint32_t> found;
    if (++searches_ <= few) {
        for (std::uint32_t vertex = 0; vertex < vertices_.size(); ++vertex) {
            if (region.contains(pose_.to_world(vertices_[vertex]))) found.push_back(vertex);
        }
        return found;
    }
    if (!tree_) {
        std::vector<Bounds> places(vertices_.size());
        for (std::size_t vertex = 0; vertex < places.size(); ++vertex)
            places[vertex].add(pose_.to_world(vertices_[vertex]));
        tree_.emplace(places);
    }
    tree_->for_each_near(region, [&](std::uint32_t vertex) { found.push_back(vertex); });
    std::ranges::sort(found);
    return found;
}

std::vector<std::uint32_t> VertexSelector::select(std::vector<std::uint32_t> listed,
                                                  const std::optional<Shape>& inside,
                                                  const std::string& key) {
    const std::size_t listed_count = listed.size();
    check_vertices(listed, vertices_.size(), key);
    if (!inside) return listed;
    // m. A vertex on the surface counts as inside, however it was rounded.
    constexpr double tolerance = 1e-9;
    std::vector<std::string> repairs;
    const auto region = make_solid(*inside, repairs, OpenMesh::capped);
    for (const std::uint32_t vertex : near(region->bounds().grown(1000 * tolerance))) {
        if (region->distance_to(pose_.to_world(vertices_[vertex]), tolerance).distance <= tolerance)
            listed.push_back(vertex);
    }
    if (listed.size() == listed_count)
        throw InvalidSetting(key + ".inside", "no vertex is inside this shape, which is in world space");
    return listed;
}

}  // namespace sim
