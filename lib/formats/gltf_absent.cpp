// Takes the place of glTF's reader and writer where there is no tinygltf.
#include "formats/core/errors.hpp"
#include "formats/exports/gltf.hpp"
#include "formats/meshes/gltf_reader.hpp"

namespace sim::formats {
namespace {

InputError without_tinygltf(const std::string& deed) {
    return InputError("this sim was built without tinygltf, so it cannot " + deed +
                      "; install that and build again");
}

}  // namespace

std::string format_glb(const std::vector<GltfActor>& /*actors*/, const std::vector<float>& /*times*/) {
    throw without_tinygltf("write .glb");
}

Mesh parse_gltf_mesh(std::string_view /*bytes*/, const std::string& file, ReadBuffer /*read_buffer*/) {
    throw without_tinygltf("read " + file);
}

Character parse_gltf_character(std::string_view /*bytes*/, const std::string& file,
                               ReadBuffer /*read_buffer*/) {
    throw without_tinygltf("read " + file);
}

}  // namespace sim::formats
