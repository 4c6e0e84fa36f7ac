#include "export/tubes.hpp"

#include <span>

namespace sim::exports {
namespace {

constexpr double half_root = std::numbers::sqrt2 / 2;
constexpr std::uint32_t tube_sides = 8;
constexpr std::array<Vec2, tube_sides> ring_corners{{{1, 0},
                                                     {half_root, half_root},
                                                     {0, 1},
                                                     {-half_root, half_root},
                                                     {-1, 0},
                                                     {-half_root, -half_root},
                                                     {0, -1},
                                                     {half_root, -half_root}}};

/// Halfway between the directions of the vertex's segments; `otherwise` where they have none, or cancel.
Vec3 tube_tangent(std::span<const Vec3> strand, std::size_t vertex, const Vec3& otherwise) {
    Vec3 sum;
    if (vertex > 0) sum += normalized(strand[vertex] - strand[vertex - 1]);
    if (vertex + 1 < strand.size()) sum += normalized(strand[vertex + 1] - strand[vertex]);
    return length(sum) > 1e-6 ? normalized(sum) : otherwise;
}

/// The unit vector across `tangent` that is nearest to `normal`.
Vec3 carried_normal(const Vec3& normal, const Vec3& tangent) {
    const Vec3 across = normal - tangent * dot(normal, tangent);
    return normalized(length(across) > 1e-6 ? across : any_perpendicular(tangent));
}

/// A tube's vertices are a pole, its rings and the other pole. The first and last rings round off the ends.
void add_tube_vertices(std::vector<Vec3>& vertices, std::span<const Vec3> strand, double radius,
                       Vec3& first_normal) {
    Vec3 tangent = tube_tangent(strand, 0, {1, 0, 0});
    Vec3 normal = first_normal = carried_normal(first_normal, tangent);
    const auto add_ring = [&](const Vec3& center, double size) {
        for (const Vec2& corner : ring_corners)
            vertices.push_back(center + (normal * corner.x + cross(tangent, normal) * corner.y) * size);
    };
    vertices.push_back(strand.front() - tangent * radius);
    add_ring(strand.front() - tangent * (half_root * radius), half_root * radius);
    for (std::size_t vertex = 0; vertex < strand.size(); ++vertex) {
        tangent = tube_tangent(strand, vertex, tangent);
        normal = carried_normal(normal, tangent);
        add_ring(strand[vertex], radius);
    }
    add_ring(strand.back() + tangent * (half_root * radius), half_root * radius);
    vertices.push_back(strand.back() + tangent * radius);
}

void add_tube_triangles(std::vector<Triangle>& triangles, std::uint32_t first_pole, std::uint32_t last_pole) {
    const std::uint32_t first_ring = first_pole + 1, last_ring = last_pole - tube_sides;
    for (std::uint32_t side = 0; side < tube_sides; ++side) {
        const std::uint32_t next = (side + 1) % tube_sides;
        triangles.push_back({first_pole, first_ring + next, first_ring + side});
        for (std::uint32_t ring = first_ring; ring < last_ring; ring += tube_sides) {
            triangles.push_back({ring + side, ring + next, ring + tube_sides + next});
            triangles.push_back({ring + side, ring + tube_sides + next, ring + tube_sides + side});
        }
        triangles.push_back({last_pole, last_ring + side, last_ring + next});
    }
}

}  // namespace

formats::FrameMesh TubeMaker::around(const formats::FrameMesh& strands) {
    const std::size_t each = strands.vertices_in_strand;
    first_normals_.resize(strands.vertices.size() / each);
    std::vector<Vec3> vertices;
    Faces faces;
    for (std::size_t strand = 0; strand < first_normals_.size(); ++strand) {
        const auto first = std::uint32_t(vertices.size());
        add_tube_vertices(vertices, std::span(strands.vertices).subspan(strand * each, each), radius_,
                          first_normals_[strand]);
        add_tube_triangles(faces.triangles, first, std::uint32_t(vertices.size() - 1));
    }
    return {std::move(vertices), std::make_shared<const Faces>(std::move(faces))};
}

}  // namespace sim::exports
