// A cloth as a mesh, in the order of its shape's vertices.
#pragma once

#include "kernels/cloth/cloth.hpp"

namespace sim::cloth {

/// The rest mesh's faces, with the corners that tears have given them.
inline Faces faces_of(const Cloth& cloth) {
    return {cloth.topology().triangles, cloth.rest_mesh().uvs, cloth.rest_mesh().uv_triangles};
}

inline std::vector<Vec3> vertices_of(const Cloth& cloth) {
    std::vector<Vec3> vertices;
    vertices.reserve(cloth.topology().particle_of.size());
    for (const std::uint32_t particle : cloth.topology().particle_of)
        vertices.push_back(cloth.particles().position[particle]);
    return vertices;
}

}  // namespace sim::cloth
