// Triangle meshes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/math/vector.hpp"

namespace sim {

/// Three indices, counter-clockwise when seen from outside.
using Triangle = std::array<std::uint32_t, 3>;

/// What stays the same while a mesh moves.
struct Faces {
    std::vector<Triangle> triangles;
    std::vector<Vec2> uvs;               ///< texture coordinates, if any
    std::vector<Triangle> uv_triangles;  ///< indices into `uvs` for every triangle, or empty
};

struct Mesh : Faces {
    std::vector<Vec3> vertices;
};

}  // namespace sim
