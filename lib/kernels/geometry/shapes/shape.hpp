// Shapes as a scene describes them. Lengths are in metres, and each shape is centred on its origin.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "kernels/geometry/mesh/mesh.hpp"
#include "kernels/math/rotation.hpp"

namespace sim {

struct Shape;

/// Solid where dot(normal, x) < offset.
struct Plane {
    Vec3 normal{0, 1, 0};  ///< of unit length
    double offset = 0;
};

struct Sphere {
    double radius = 0;
};

struct Box {
    Vec3 size;  ///< full lengths
};

/// Along y.
struct Capsule {
    double radius = 0;
    double length = 0;  ///< between the centres of the caps
};

/// Along y.
struct Cylinder {
    double radius = 0;
    double height = 0;
};

struct MeshShape {
    std::shared_ptr<const Mesh> mesh;
    double scale = 1;
    std::string file;  ///< names the mesh in messages
};

/// A sheet in y = 0. Vertex j·nx + i is at x = (i/(nx−1) − ½)·size.x, z = (j/(nz−1) − ½)·size.y.
struct Grid {
    Vec2 size;
    std::array<std::uint32_t, 2> resolution{};  ///< vertices along x and z
};

struct Union {
    std::vector<Shape> shapes;
};

struct Intersection {
    std::vector<Shape> shapes;
};

/// The first shape minus the rest.
struct Difference {
    std::vector<Shape> shapes;
};

struct Shape {
    std::variant<Plane, Sphere, Box, Capsule, Cylinder, MeshShape, Grid, Union, Intersection, Difference>
        form;
    Pose pose;  ///< of the form, in the axes of whatever has the shape
};

}  // namespace sim
