#include "kernels/soft/pins.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/selection.hpp"
#include "kernels/geometry/shapes/solid.hpp"

namespace sim::soft {
namespace {

/// m. A point on the surface of a pin's shape is inside it, however it was rounded.
constexpr double pin_tolerance = 1e-9;

class PinSearch {
public:
    PinSearch(const Mesher& mesher, const Mesh& skin)
        : mesher_(mesher),
          mesh_(mesher.mesh()),
          skin_(skin),
          nodes_(tree_of_points(mesh_.rest)),
          vertices_(tree_of_points(skin.vertices)) {
        found_.pin_of_node.assign(mesh_.rest.size(), no_index);
        found_.holds_vertex.assign(skin.vertices.size(), 0);
        beside_pin_.assign(mesh_.rest.size(), no_index);
    }

    void add_point(const Site& site, std::uint32_t pin) { found_.between.push_back({site, pin}); }

    /// Returns whether the region holds anything. A node outside the solid is held too if it carries a vertex
    /// that is.
    bool add_region(const Solid& region, std::uint32_t pin) {
        const std::size_t points_before = found_.between.size();
        for (const std::uint32_t vertex : within(pin_tolerance, region, vertices_, skin_.vertices)) {
            const Site site = mesher_.site_of_vertex(vertex);
            add_point(site, pin);
            found_.holds_vertex[vertex] = 1;
            for (const std::uint32_t node : mesh_.elements[site.element].nodes) beside_pin_[node] = pin;
        }
        bool holds_nodes = false;
        for (const std::uint32_t node : within(pin_tolerance, region, nodes_, mesh_.rest)) {
            if (beside_pin_[node] != pin && !mesher_.holds(mesh_.rest[node])) continue;
            found_.pin_of_node[node] = pin;
            holds_nodes = true;
        }
        if (!holds_nodes && found_.between.size() == points_before) add_nearest_points(region, pin);
        return holds_nodes || found_.between.size() > points_before;
    }

    PinnedPoints finish() && { return std::move(found_); }

private:
    static std::vector<std::uint32_t> within(double reach, const Solid& region, const Bvh& tree,
                                             std::span<const Vec3> points) {
        std::vector<std::uint32_t> found;
        tree.for_each_near(region.bounds().grown(reach + 1000 * pin_tolerance), [&](std::uint32_t index) {
            if (region.distance_to(points[index], reach).distance <= reach) found.push_back(index);
        });
        std::ranges::sort(found);
        return found;
    }

    /// A region that is thinner than the nodes are apart holds its points that are nearest to them.
    void add_nearest_points(const Solid& region, std::uint32_t pin) {
        for (const std::uint32_t node : within(length(mesh_.cell_size) / 4, region, nodes_, mesh_.rest)) {
            const SurfaceDistance seen = region.distance_to(mesh_.rest[node]);
            const Vec3 nearest = mesh_.rest[node] - seen.normal * seen.distance;
            if (mesher_.holds(nearest)) add_point(mesher_.site_of(nearest), pin);
        }
    }

    const Mesher& mesher_;
    const ElementMesh& mesh_;
    const Mesh& skin_;
    Bvh nodes_, vertices_;
    std::vector<std::uint32_t>
        beside_pin_;  ///< by node: the last pin that holds a vertex of one of its elements
    PinnedPoints found_;
};

}  // namespace

PinnedPoints find_pinned_points(const Settings& settings, const Mesher& mesher, const Mesh& skin,
                                std::span<const Site> shown) {
    PinSearch search(mesher, skin);
    for (std::uint32_t index = 0; index < settings.pins.size(); ++index) {
        const Pin& pin = settings.pins[index];
        const std::string key = "pins." + std::to_string(index);
        if (pin.vertices.empty() && !pin.inside)
            throw InvalidSetting(key, "a pin needs `vertices` or `inside`");
        check_vertices(pin.vertices, shown.size(), key);
        for (const std::uint32_t vertex : pin.vertices) search.add_point(shown[vertex], index);
        if (!pin.inside) continue;
        std::vector<std::string> repairs;
        if (!search.add_region(
                *make_solid(placed(*pin.inside, inverse(settings.pose)), repairs, OpenMesh::capped), index))
            throw InvalidSetting(key + ".inside",
                                 "no part of the solid is inside this shape, which is in world space");
    }
    return std::move(search).finish();
}

}  // namespace sim::soft
