// Takes the place of gltf.cpp where there is no tinygltf.
#include "formats/core/errors.hpp"
#include "formats/exports/gltf.hpp"

namespace sim::formats {

std::string format_glb(const std::vector<GltfActor>& /*actors*/, const std::vector<float>& /*times*/) {
    throw InputError(
        "this sim was built without tinygltf, so it cannot write .glb; install that and build again");
}

}  // namespace sim::formats
