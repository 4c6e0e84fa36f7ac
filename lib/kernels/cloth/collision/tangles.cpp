#include "kernels/cloth/collision/tangles.hpp"

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::cloth {

std::vector<std::array<std::uint32_t, 2>> find_tangles(const Cloth& one, const Cloth& other) {
    const auto &points = one.particles().position, &corners = other.particles().position;
    const std::vector<Element>& elements = other.model().elements;
    std::vector<Bounds> bounds(elements.size());
    for (std::size_t index = 0; index < elements.size(); ++index) {
        for (const std::uint32_t particle : elements[index].particles) bounds[index].add(corners[particle]);
    }
    const Bvh bvh(bounds);
    std::vector<std::array<std::uint32_t, 2>> tangles;
    collect(one.model().edges.size(), light_grain, tangles, [&](std::size_t index, auto& found) {
        const Edge& edge = one.model().edges[index];
        const Vec3 &from = points[edge.particles[0]], &to = points[edge.particles[1]];
        bvh.for_each_near({min(from, to), max(from, to)}, [&](std::uint32_t element) {
            const auto [a, b, c] = elements[element].particles;
            // Neighbours touch the triangle's plane, within rounding; they do not pass through it.
            const Vec3 normal = normalized(cross(corners[b] - corners[a], corners[c] - corners[a]));
            const double depth = min(abs(dot(from - corners[a], normal)), abs(dot(to - corners[a], normal)));
            if (depth > 1e-9 * edge.rest_length &&
                segment_crosses_triangle(from, to, corners[a], corners[b], corners[c])) {
                found.push_back({one.model().elements[edge.elements[0]].face, elements[element].face});
            }
        });
    });
    return tangles;
}

void report_tangles(const Cloth& cloth, const Cloth& other, std::vector<std::string>& notices) {
    constexpr std::size_t most_named = 5;
    std::vector<std::array<std::uint32_t, 2>> tangles = find_tangles(cloth, other);
    if (&other != &cloth) {
        for (const auto [theirs, own] : find_tangles(other, cloth)) tangles.push_back({own, theirs});
    }
    if (tangles.empty()) return;
    const bool is_itself = &other == &cloth;
    std::string text = "the cloth starts tangled with " +
                       (is_itself ? "itself" : '"' + other.settings().name + '"') +
                       " and will stay so; an edge passes through a triangle in " +
                       std::to_string(tangles.size()) + " places:";
    for (std::size_t index = 0; index < min(tangles.size(), most_named); ++index) {
        text += (index == 0 ? " triangles " : ", ") + std::to_string(tangles[index][0]) + " and " +
                std::to_string(tangles[index][1]);
    }
    notices.push_back(text + (tangles.size() > most_named ? ", ..." : ""));
}

}  // namespace sim::cloth
