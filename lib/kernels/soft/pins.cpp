#include "kernels/soft/pins.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/selection.hpp"
#include "kernels/geometry/shapes/solid.hpp"

namespace sim::soft {
namespace {

/// m. A point on the surface of a pin's shape is inside it, however it was rounded.
constexpr double pin_tolerance = 1e-9;
/// A point counts as held if the nodes can move it by less than this share of their own motion. The second is
/// for one that a user has named.
constexpr double least_freedom = 0.05, least_listed_freedom = 1e-3;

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

    void add_point(const Site& site, std::uint32_t pin, bool is_listed = false) {
        found_.between.push_back({site, pin, is_listed});
    }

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

    PinnedPoints finish() && {
        std::vector<PinnedPoints::Point> points = std::exchange(found_.between, {});
        std::erase_if(points, [&](const PinnedPoints::Point& point) { return holds_a_node(point); });
        std::ranges::stable_sort(points, {},
                                 [](const PinnedPoints::Point& point) { return point.site.element; });
        for (auto begin = points.begin(); begin != points.end();) {
            const auto end = std::find_if(begin, points.end(), [&](const auto& point) {
                return point.site.element != begin->site.element;
            });
            keep_independent({begin, end});
            begin = end;
        }
        return std::move(found_);
    }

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

    /// If the point is a node, that is held in its place.
    bool holds_a_node(const PinnedPoints::Point& point) {
        const auto is_node = [&](int node) {
            return std::ranges::equal(point.site.at, place_of_node(node),
                                      [](double a, double b) { return abs(a - b) < pin_tolerance; });
        };
        for (int node = 0; node < nodes_in_element; ++node) {
            if (!is_node(node)) continue;
            std::uint32_t& pin = found_.pin_of_node[mesh_.elements[point.site.element].nodes[node]];
            pin = pin == no_index ? point.pin : max(pin, point.pin);
            return true;
        }
        return false;
    }

    /// An element has ten nodes, and may carry hundreds of vertices. Those that others nearly hold would make
    /// the solid's ties slow to solve, and lock the element by their levers. So the loosest point is held,
    /// and then the loosest that is left (Gram–Schmidt with pivoting).
    void keep_independent(std::span<const PinnedPoints::Point> points) {
        const auto product = [](const ByNode<double>& a, const ByNode<double>& b) {
            return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
        };
        std::vector<ByNode<double>> freedoms;
        for (const PinnedPoints::Point& point : points) {
            ByNode<double>& weights = freedoms.emplace_back(shape_functions(point.site.at));
            for (int node = 0; node < nodes_in_element; ++node)
                weights[node] *=
                    found_.pin_of_node[mesh_.elements[point.site.element].nodes[node]] == no_index ? 1 : 0;
        }
        for (;;) {
            std::size_t loosest = 0;
            double most = 0;
            for (std::size_t index = 0; index < points.size(); ++index) {
                const double freedom = sqrt(product(freedoms[index], freedoms[index])) /
                                       (points[index].is_listed ? least_listed_freedom : least_freedom);
                if (freedom > most) std::tie(most, loosest) = std::pair(freedom, index);
            }
            if (most <= 1) return;
            found_.between.push_back(points[loosest]);
            const ByNode<double> held = freedoms[loosest];
            for (ByNode<double>& freedom : freedoms) {
                const double share = product(freedom, held) / product(held, held);
                for (int node = 0; node < nodes_in_element; ++node) freedom[node] -= share * held[node];
            }
        }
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
        for (const std::uint32_t vertex : pin.vertices) search.add_point(shown[vertex], index, true);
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
