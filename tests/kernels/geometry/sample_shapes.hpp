// Small meshes and shapes for the geometry tests.
#pragma once

#include "kernels/geometry/shapes/mass.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/random.hpp"
#include "support/catch.hpp"

namespace sim::test {

inline Shape cube(double side, const Vec3& center = {}) { return {Box{{side, side, side}}, {center, {}}}; }

inline Shape mesh_shape(Mesh mesh) {
    return {MeshShape{std::make_shared<Mesh>(std::move(mesh)), 1, "m.obj"}, {}};
}

inline Pose random_pose(Random& random) {
    const Vec3 position = random.in_unit_ball();
    return {position, from_rotation_vector(random.in_unit_ball() * 3.0)};
}

/// Primitives and meshes of every kind at random within 3 m of the origin, of which some overlap.
inline std::vector<Shape> scattered_parts(int count, Random& random) {
    const std::array<Shape, 5> kinds{cube(0.6),
                                     {Sphere{0.3}},
                                     {Capsule{0.2, 0.5}},
                                     {Cylinder{0.3, 0.5}},
                                     mesh_shape(tessellate(cube(0.5)))};
    std::vector<Shape> parts;
    for (int index = 0; index < count; ++index) {
        Pose& pose = parts.emplace_back(kinds[index % kinds.size()]).pose = random_pose(random);
        pose.position = pose.position * 3.0;
    }
    return parts;
}

inline Mesh inside_out(Mesh mesh) {
    for (Triangle& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
    return mesh;
}

inline Mesh joined(Mesh mesh, const Mesh& other) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), other.vertices.begin(), other.vertices.end());
    for (const auto& [a, b, c] : other.triangles) mesh.triangles.push_back({first + a, first + b, first + c});
    return mesh;
}

inline MassProperties weigh(const Shape& shape) {
    std::vector<std::string> notices;
    return mass_properties(shape, notices);
}

/// The volume that the triangles enclose as they are, without any repair.
inline double enclosed_volume(const Mesh& mesh) {
    double volume = 0;
    for (const auto& [a, b, c] : mesh.triangles)
        volume += dot(mesh.vertices[a], cross(mesh.vertices[b], mesh.vertices[c])) / 6;
    return volume;
}

inline void check_same_mass(const MassProperties& found, const MassProperties& wanted, double share) {
    CHECK(found.volume == near(wanted.volume, share * wanted.volume));
    CHECK(distance(found.center, wanted.center) < share);
    for (int row = 0; row < 3; ++row)
        CHECK(distance(found.inertia[row], wanted.inertia[row]) < share * trace(wanted.inertia));
}

}  // namespace sim::test
