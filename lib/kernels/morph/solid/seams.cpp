#include "kernels/morph/solid/seams.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/geometry/shapes/extent.hpp"

namespace sim::morph {
namespace {

class SeamJoiner {
public:
    explicit SeamJoiner(std::span<const Vec3> vertices)
        : vertices_(vertices),
          tolerance_(5e-8 * length(bounds_of(vertices).size())),
          welded_(vertices.size()) {
        std::vector<Bounds> bounds;
        bounds.reserve(vertices.size());
        for (const Vec3& vertex : vertices) bounds.push_back(Bounds{vertex, vertex}.grown(tolerance_));
        tree_ = Bvh(bounds);
        for (std::uint32_t vertex = 0; vertex < vertices.size(); ++vertex) {
            tree_.for_each_near(bounds[vertex], [&](std::uint32_t other) {
                if (distance(vertices[vertex], vertices[other]) < tolerance_) welded_.join(vertex, other);
            });
        }
    }

    /// The triangle's corners and the vertices on its sides, in order. None for a triangle without width.
    std::vector<std::uint32_t> border_of(const Triangle& triangle) {
        std::vector<std::uint32_t> border;
        for (int k = 0; k < 3; ++k)
            add_side(welded_.find(triangle[k]), welded_.find(triangle[(k + 1) % 3]), border);
        // At a sharp corner, both sides may pass through the same vertices.
        for (std::size_t k = 0; k < border.size() && border.size() >= 3;) {
            const std::size_t next = (k + 1) % border.size(), after = (k + 2) % border.size();
            if (border[k] != border[after]) {
                ++k;
                continue;
            }
            border.erase(border.begin() + std::ptrdiff_t(max(next, after)));
            border.erase(border.begin() + std::ptrdiff_t(min(next, after)));
            k = 0;
        }
        if (border.size() < 3) border.clear();
        return border;
    }

private:
    /// Leaves out its last vertex.
    void add_side(std::uint32_t from, std::uint32_t to, std::vector<std::uint32_t>& border) {
        if (from == to) return;
        const Vec3 &a = vertices_[from], &b = vertices_[to];
        std::vector<std::pair<double, std::uint32_t>> stops;
        tree_.for_each_near({min(a, b), max(a, b)}, [&](std::uint32_t vertex) {
            const double share = closest_on_segment(vertices_[vertex], a, b);
            if (vertex != from && vertex != to && welded_.find(vertex) == vertex &&
                distance(vertices_[vertex], mix(a, b, share)) < tolerance_)
                stops.emplace_back(share, vertex);
        });
        std::ranges::sort(stops);
        border.push_back(from);
        for (const auto& stop : stops) border.push_back(stop.second);
    }

    std::span<const Vec3> vertices_;
    double tolerance_;  ///< m
    DisjointSets welded_;
    Bvh tree_;
};

}  // namespace

Mesh join_seams(const Mesh& mesh) {
    SeamJoiner joiner(mesh.vertices);
    Mesh joined{{}, mesh.vertices};
    for (const Triangle& triangle : mesh.triangles) {
        const std::vector<std::uint32_t> border = joiner.border_of(triangle);
        if (border.size() == 3) joined.triangles.push_back({border[0], border[1], border[2]});
        if (border.size() <= 3) continue;
        Vec3 middle;
        for (std::size_t k = 0; k < border.size(); ++k) {
            middle += mesh.vertices[border[k]] / double(border.size());
            joined.triangles.push_back(
                {std::uint32_t(joined.vertices.size()), border[k], border[(k + 1) % border.size()]});
        }
        joined.vertices.push_back(middle);
    }
    return joined;
}

}  // namespace sim::morph
