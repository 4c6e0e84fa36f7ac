// Stanford PLY meshes, in.
#pragma once

#include <string>
#include <string_view>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::formats {

/// Reads ASCII, or binary of either byte order. The vertices are the file's, unused ones included, and
/// polygons become triangles. Throws InputError, naming `file`, and the line where there is one.
Mesh parse_ply(std::string_view bytes, const std::string& file);

}  // namespace sim::formats
