// The surface of a shape as triangles.
#pragma once

#include "kernels/geometry/shape.hpp"

namespace sim {

/// With the shape's pose and scale applied. A mesh keeps the order of its vertices and its texture
/// coordinates. A plane, which has no end, gives a square of it about the point nearest the origin.
Mesh tessellate(const Shape& shape);

/// A sphere of nearly equal triangles: an icosahedron with each edge cut into `frequency` parts.
Mesh geodesic_sphere(double radius, int frequency);

}  // namespace sim
