// A swept ball against the triangles of a mesh, which may deform meanwhile.
#pragma once

#include "kernels/particles/part.hpp"

namespace sim::particles {

using Corners = std::array<Vec3, 3>;

/// Of a triangle, `blend` of the way to `deformed` unless that is null.
Corners corners_of(const Feature& feature, const MeshSurface* deformed, double blend);

/// Never negative: the normal faces the point.
SurfaceDistance distance_to_triangle(const Vec3& point, const Corners& corners);

/// As first_touch, for a mesh or a cavity.
std::optional<Touch> touch_mesh(const Part& part, const Sweep& sweep, double fraction);

}  // namespace sim::particles
