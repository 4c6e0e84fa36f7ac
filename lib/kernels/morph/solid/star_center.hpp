// A point from which all of a solid's surface is seen. Such points are those behind every face: the kernel.
#pragma once

#include <optional>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::morph {

/// Whether the point is behind every face, by more than rounding, and the surface goes round it just once.
bool sees_whole_surface(const Mesh& mesh, const Vec3& point);

/// The middle of the kernel: where the mean logarithm of the distance to the faces' planes is greatest. None
/// if the solid is not star-shaped.
std::optional<Vec3> find_star_center(const Mesh& mesh);

}  // namespace sim::morph
