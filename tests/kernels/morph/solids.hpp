// What the tests of both solid morphs ask of a mesh.
#pragma once

#include <algorithm>

#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/sample_shapes.hpp"
#include "kernels/geometry/shapes/solid.hpp"
#include "kernels/morph/solid/solid_morph.hpp"

namespace sim::test {

template <class Settings>
std::unique_ptr<morph::SolidMorph> solid_morph(const Shape& from, const Shape& to, Settings settings) {
    std::vector<std::string> notices;
    return morph::make_morph(from, to, settings, notices);
}

/// Each edge is run along once each way.
inline bool is_closed(const Mesh& mesh) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> forth, back;
    for (const Triangle& triangle : mesh.triangles) {
        for (int k = 0; k < 3; ++k) {
            forth.emplace_back(triangle[k], triangle[(k + 1) % 3]);
            back.emplace_back(triangle[(k + 1) % 3], triangle[k]);
        }
    }
    std::ranges::sort(forth);
    std::ranges::sort(back);
    return forth == back && std::ranges::adjacent_find(forth) == forth.end();
}

inline int euler_characteristic(const Mesh& mesh) {
    return int(mesh.vertices.size()) - int(mesh.triangles.size() / 2);
}

/// Of the vertices, and of the middles of the triangles.
inline double farthest_from(const Mesh& mesh, const Shape& shape) {
    std::vector<std::string> notices;
    const auto solid = make_solid(shape, notices);
    double farthest = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
        for (const Vec3& point :
             {mesh.vertices[a], (mesh.vertices[a] + mesh.vertices[b] + mesh.vertices[c]) / 3.0})
            farthest = max(farthest, abs(solid->distance_to(point).distance));
    }
    return farthest;
}

inline Shape box_at(const Vec3& size, const Vec3& center = {}) { return {Box{size}, {center, {}}}; }
inline Shape square_ring() { return {Difference{{box_at({3, 1, 3}), box_at({1, 2, 1})}}}; }

}  // namespace sim::test
