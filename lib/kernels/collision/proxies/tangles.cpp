#include "kernels/collision/proxies/tangles.hpp"

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::collision {

namespace {

/// Pairs of faces, one of each proxy, of which a side of the first passes through the second.
std::vector<std::array<std::uint32_t, 2>> find_tangles(const Proxy& one, const Proxy& other) {
    const std::span<const Vec3> corners = other.position;
    std::vector<Bounds> bounds(other.faces.size());
    for (std::size_t index = 0; index < bounds.size(); ++index) {
        for (const std::uint32_t node : other.faces[index].nodes) bounds[index].add(corners[node]);
    }
    std::vector<std::uint32_t> face_at(one.segments.size(), no_index);
    for (const Proxy::Face& face : one.faces) {
        for (const std::uint32_t segment : face.segments) face_at[segment] = min(face_at[segment], face.id);
    }
    const Bvh bvh(bounds);
    std::vector<std::array<std::uint32_t, 2>> tangles;
    collect(one.segments.size(), node_grain, tangles, [&](std::size_t index, auto& found) {
        const Vec3 &from = one.position[one.segments[index][0]], &to = one.position[one.segments[index][1]];
        bvh.for_each_near({min(from, to), max(from, to)}, [&](std::uint32_t face) {
            const auto [a, b, c] = other.faces[face].nodes;
            // Neighbours touch the triangle's plane, within rounding; they do not pass through it.
            const Vec3 normal = normalized(cross(corners[b] - corners[a], corners[c] - corners[a]));
            const double depth = min(abs(dot(from - corners[a], normal)), abs(dot(to - corners[a], normal)));
            if (depth > 1e-9 * distance(from, to) &&
                segment_crosses_triangle(from, to, corners[a], corners[b], corners[c]))
                found.push_back({face_at[index], other.faces[face].id});
        });
    });
    return tangles;
}

}  // namespace

void report_tangles(const Proxy& proxy, const Proxy& other, std::vector<std::string>& notices) {
    constexpr std::size_t most_named = 5;
    std::vector<std::array<std::uint32_t, 2>> tangles = find_tangles(proxy, other);
    if (&other != &proxy) {
        for (const auto [theirs, own] : find_tangles(other, proxy)) tangles.push_back({own, theirs});
    }
    if (tangles.empty()) return;
    const bool is_itself = &other == &proxy;
    std::string text = "it starts tangled with " + (is_itself ? "itself" : '"' + other.name + '"') +
                       " and will stay so; an edge passes through a triangle in " +
                       std::to_string(tangles.size()) + " places:";
    for (std::size_t index = 0; index < min(tangles.size(), most_named); ++index) {
        text += (index == 0 ? " triangles " : ", ") + std::to_string(tangles[index][0]) + " and " +
                std::to_string(tangles[index][1]);
    }
    notices.push_back(text + (tangles.size() > most_named ? ", ..." : ""));
}

}  // namespace sim::collision
