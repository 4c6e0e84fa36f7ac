#include "recording/normals.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace sim::recording {
namespace {

/// For each vertex, one vertex that stands for all at its position.
std::vector<std::uint32_t> representatives(std::span<const Vec3f> vertices) {
    std::vector<std::uint32_t> order(vertices.size()), representative(vertices.size());
    std::iota(order.begin(), order.end(), 0);
    const auto key = [&](std::uint32_t i) { return std::tie(vertices[i].x, vertices[i].y, vertices[i].z); };
    std::ranges::sort(order, {}, key);
    for (std::size_t i = 0; i < order.size(); ++i) {
        const bool repeats = i > 0 && vertices[order[i]] == vertices[order[i - 1]];
        representative[order[i]] = repeats ? representative[order[i - 1]] : order[i];
    }
    return representative;
}

}  // namespace

std::vector<CornerNormals> corner_normals(std::span<const Vec3f> vertices,
                                          std::span<const Triangle> triangles, float crease) {
    const std::vector<std::uint32_t> representative = representatives(vertices);
    // The corners at each position, as linked lists.
    constexpr std::uint32_t end = ~0U;
    std::vector<std::uint32_t> first(vertices.size(), end), next(3 * triangles.size());
    std::vector<Vec3f> facets(triangles.size());
    std::vector<float> weights(next.size());
    for (std::uint32_t corner = 0; corner < next.size(); ++corner) {
        const Triangle& triangle = triangles[corner / 3];
        const std::uint32_t vertex = triangle[corner % 3];
        const Vec3f ahead = normalized(vertices[triangle[(corner + 1) % 3]] - vertices[vertex]);
        const Vec3f behind = normalized(vertices[triangle[(corner + 2) % 3]] - vertices[vertex]);
        if (corner % 3 == 0) facets[corner / 3] = normalized(cross(ahead, behind));
        // Grows with the corner's angle and adds up like it over a split right angle, at no cost in arc
        // cosines.
        weights[corner] = 1 - dot(ahead, behind);
        next[corner] = std::exchange(first[representative[vertex]], corner);
    }

    std::vector<CornerNormals> normals(triangles.size());
    for (std::uint32_t corner = 0; corner < next.size(); ++corner) {
        const Vec3f& own = facets[corner / 3];
        Vec3f sum;
        for (auto other = first[representative[triangles[corner / 3][corner % 3]]]; other != end;
             other = next[other]) {
            if (dot(own, facets[other / 3]) >= crease) sum += facets[other / 3] * weights[other];
        }
        normals[corner / 3][corner % 3] = normalized(sum);
    }
    return normals;
}

}  // namespace sim::recording
