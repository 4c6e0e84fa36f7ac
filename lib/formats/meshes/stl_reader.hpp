// STL meshes, in.
#pragma once

#include <string>
#include <string_view>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::formats {

/// Reads ASCII or binary. Corners at one place become one vertex, in the order in which they first come, and
/// a facet that then names a vertex twice is left out. Throws InputError, naming `file`.
Mesh parse_stl(std::string_view bytes, const std::string& file);

}  // namespace sim::formats
