// Takes the place of glTF's reader where there is no tinygltf.
#include "formats/core/errors.hpp"
#include "formats/meshes/gltf_reader.hpp"

namespace sim::formats {

Character parse_gltf_character(std::string_view /*bytes*/, const std::string& file,
                               ReadBuffer /*read_buffer*/) {
    throw InputError(
        file + ": this sim was built without tinygltf, so it cannot read glTF; install that and build again");
}

Mesh parse_gltf_mesh(std::string_view bytes, const std::string& file, ReadBuffer read_buffer) {
    return parse_gltf_character(bytes, file, read_buffer).mesh.rest;
}

}  // namespace sim::formats
