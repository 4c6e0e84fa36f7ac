// The strict pass before tinygltf, which skips what has the wrong type, checks few indices, and opens files.
#pragma once

#include "formats/meshes/gltf_reader.hpp"

namespace sim::formats {

struct TidyGltf {
    /// Has only what shapes and moves meshes. Each index in it names something, and each number is in range.
    /// The URI of a buffer is its data, or else its place in `buffers`.
    std::string json;
    std::vector<std::string> buffers;
};

/// Takes a .gltf or a .glb. Throws InputError, naming `file`.
TidyGltf tidy_gltf(std::string_view bytes, const std::string& file, ReadBuffer read_buffer);

}  // namespace sim::formats
