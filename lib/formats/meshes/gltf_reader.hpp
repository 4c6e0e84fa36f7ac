// Meshes and rigged characters from glTF 2.0, as .gltf or .glb.
#pragma once

#include <string>
#include <string_view>

#include "formats/core/character.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::formats {

/// Gives the bytes of a buffer's file, by its path from the folder of the glTF file. Throws InputError.
using ReadBuffer = FunctionRef<std::string(const std::string& path)>;

// Both throw InputError, naming `file`.

/// Gives all triangles of the file's scene, as its nodes, skins and morph weights place them at rest. Within
/// a node, vertices at one place and with the same weights become one.
Mesh parse_gltf_mesh(std::string_view bytes, const std::string& file, ReadBuffer read_buffer);

/// The joints are those of the scene's skins, or else all its nodes. The mesh is that of parse_gltf_mesh.
Character parse_gltf_character(std::string_view bytes, const std::string& file, ReadBuffer read_buffer);

}  // namespace sim::formats
