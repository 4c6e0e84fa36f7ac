#include "kernels/morph/polygon/outline.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/math/angles.hpp"

namespace sim::morph {
namespace {

Vec2 edge_after(std::span<const Vec2> corners, std::size_t corner) {
    return corners[(corner + 1) % corners.size()] - corners[corner];
}

std::vector<std::size_t> edges_with_length(std::span<const Vec2> corners) {
    std::vector<std::size_t> edges;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        if (squared_length(edge_after(corners, i)) > 0) edges.push_back(i);
    }
    return edges;
}

}  // namespace

Outline::Outline(std::span<const Vec2> corners)
    : lengths(corners.size()), turns(corners.size()), headings(corners.size()) {
    const std::size_t count = corners.size();
    const std::vector<std::size_t> edges = edges_with_length(corners);
    std::size_t before = edges.back();
    for (const std::size_t edge : edges) {
        lengths[edge] = length(edge_after(corners, edge));
        const std::size_t sharers = (edge + count - before) % count;
        const double turn = angle_between(edge_after(corners, before), edge_after(corners, edge));
        for (std::size_t i = 1; i <= sharers; ++i) turns[(before + i) % count] = turn / double(sharers);
        before = edge;
    }
    const std::size_t first = edges.front();
    headings[first] = angle_between({1, 0}, edge_after(corners, first));
    for (std::size_t i = first; i > 0; --i) headings[i - 1] = headings[i] - turns[i];
    for (std::size_t i = first + 1; i < count; ++i) headings[i] = headings[i - 1] + turns[i];
}

double perimeter(std::span<const Vec2> corners) {
    double total = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) total += length(edge_after(corners, i));
    return total;
}

Vec2 wire_centroid(std::span<const Vec2> corners) {
    Vec2 moment;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Vec2 edge = edge_after(corners, i);
        moment += (corners[i] - corners[0] + edge / 2) * length(edge);
    }
    const double total = perimeter(corners);
    return total > 0 ? corners[0] + moment / total : corners[0];
}

void require_simple(std::span<const Vec2> corners, const std::string& key) {
    const std::vector<std::size_t> edges = edges_with_length(corners);
    if (edges.size() < 3) throw InvalidSetting(key, "a polygon needs three different corners");
    const double touching = 1e-12 * perimeter(corners);

    std::vector<Vec3> starts(edges.size());
    std::vector<Bounds> bounds(edges.size());
    for (std::size_t i = 0; i < edges.size(); ++i) starts[i] = {corners[edges[i]].x, corners[edges[i]].y, 0};
    starts.push_back(starts.front());
    for (std::size_t i = 0; i < edges.size(); ++i)
        bounds[i] = Bounds{min(starts[i], starts[i + 1]), max(starts[i], starts[i + 1])}.grown(touching);

    const auto meet = [&](std::size_t i, std::size_t j) {
        const Vec3 &a = starts[i], &b = starts[i + 1], &c = starts[j], &d = starts[j + 1];
        if (j == i + 1 || j + 1 == i + edges.size()) {  // neighbours meet only by folding back
            return dot(b - a, d - c) < 0 &&
                   length(cross(b - a, d - c)) <= touching * max(distance(a, b), distance(c, d));
        }
        const auto [first, second] = closest_between_segments(a, b, c, d);
        return distance(mix(a, b, first), mix(c, d, second)) <= touching;
    };
    const Bvh tree(bounds);
    for (std::size_t i = 0; i < edges.size(); ++i) {
        tree.for_each_near(bounds[i], [&](std::uint32_t j) {
            if (j <= i || !meet(i, j)) return;
            throw InvalidSetting(key + "." + std::to_string(edges[i]),
                                 "the polygon crosses itself: the edge from corner " +
                                     std::to_string(edges[i]) + " meets the edge from corner " +
                                     std::to_string(edges[j]) + "; list the corners in order around it");
        });
    }
}

}  // namespace sim::morph
