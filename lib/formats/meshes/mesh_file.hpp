// A mesh from a file of any format that is read.
#pragma once

#include <filesystem>

#include "formats/meshes/gltf_reader.hpp"

namespace sim::formats {

/// The extension, in any letter case, chooses STL, PLY or glTF; anything else is OBJ. Throws InputError.
Mesh parse_mesh(std::string_view bytes, const std::filesystem::path& file, ReadBuffer read_buffer);

}  // namespace sim::formats
