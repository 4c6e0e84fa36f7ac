// What must hold of cloth in any scene: it crosses nothing, and it gains no energy.
#pragma once

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "support/scene.hpp"

namespace sim::test {

inline std::array<Vec3, 3> corners_of(const formats::FrameMesh& mesh, std::uint32_t triangle) {
    const auto [a, b, c] = mesh.faces->triangles[triangle];
    return {mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]};
}

/// The sides of the triangles of `one` that pass through a triangle of `other`, and do not merely end on it.
inline int sides_through(const formats::FrameMesh& one, const formats::FrameMesh& other) {
    std::vector<Bounds> bounds;
    for (std::uint32_t triangle = 0; triangle < other.faces->triangles.size(); ++triangle)
        bounds.push_back(bounds_of(corners_of(other, triangle)));
    const Bvh bvh(bounds);
    int count = 0;
    for (std::uint32_t triangle = 0; triangle < one.faces->triangles.size(); ++triangle) {
        const std::array<Vec3, 3> own = corners_of(one, triangle);
        bvh.for_each_near(bounds_of(own), [&](std::uint32_t near) {
            const auto [a, b, c] = corners_of(other, near);
            const Vec3 normal = normalized(cross(b - a, c - a));
            for (int k = 0; k < 3; ++k) {
                const Vec3 &from = own[k], &to = own[(k + 1) % 3];
                if (min(abs(dot(from - a, normal)), abs(dot(to - a, normal))) > 1e-9 &&
                    segment_crosses_triangle(from, to, a, b, c))
                    ++count;
            }
        });
    }
    return count;
}

/// How far the deepest vertex of `one` lies in the closed mesh `solid`, by trying every triangle.
inline double deepest_vertex_in(const formats::FrameMesh& one, const formats::FrameMesh& solid) {
    const Bounds bounds = bounds_of(solid.vertices);
    double deepest = 0;
    for (const Vec3& point : one.vertices) {
        const Vec3 beyond = abs(point - bounds.center()) - bounds.size() * 0.5;
        if (max(beyond.x, max(beyond.y, beyond.z)) > 0) continue;
        double nearest = infinity;
        int crossings = 0;
        for (std::uint32_t triangle = 0; triangle < solid.faces->triangles.size(); ++triangle) {
            const auto [a, b, c] = corners_of(solid, triangle);
            nearest = min(nearest, distance(point, closest_on_triangle(point, a, b, c).position));
            if (segment_crosses_triangle(point, point + Vec3{0.31, 0.77, 0.53}, a, b, c)) ++crossings;
        }
        if (crossings % 2 == 1) deepest = max(deepest, nearest);
    }
    return deepest;
}

inline double whole_energy(Scene& scene) {
    double sum = 0;
    for (const scene::NamedObject& entry : scene.world().objects()) {
        for (const formats::Statistic& statistic : entry.object->statistics())
            sum += statistic.name.ends_with("_energy") ? statistic.value.value() : 0;
    }
    return sum;
}

inline void require_no_crossing(Scene& scene) {
    for (const scene::NamedObject& cloth : scene.world().objects()) {
        if (cloth.type != "cloth") continue;
        const formats::FrameMesh sheet = cloth.object->mesh();
        for (const scene::NamedObject& entry : scene.world().objects()) {
            const formats::FrameMesh other = entry.object->mesh();
            CAPTURE(cloth.name, entry.name);
            REQUIRE(sides_through(sheet, other) + sides_through(other, sheet) == 0);
        }
    }
}

}  // namespace sim::test
