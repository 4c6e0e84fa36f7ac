// The faces of an object whose elements all look alike.
#pragma once

#include <memory>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::scene {

/// Of `count` copies of a mesh, whose vertices follow each other. They share its texture coordinates.
std::shared_ptr<const Faces> copied_faces(const Faces& one, std::size_t vertices_each, std::size_t count);

}  // namespace sim::scene
