// Wavefront OBJ meshes, in.
#pragma once

#include <string>
#include <string_view>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::formats {

/// `text` comes from normalize_text: comments and names are skipped, so their encoding does not matter. The
/// vertices follow the `v` lines, unused ones included; polygons become triangles; all objects and groups
/// become one mesh. Throws InputError, naming `file` and the line.
Mesh parse_obj(std::string_view text, const std::string& file);

}  // namespace sim::formats
