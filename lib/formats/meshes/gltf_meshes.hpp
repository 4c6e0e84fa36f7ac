// The triangles of a glTF file, and how they hang on its nodes.
#pragma once

#include "formats/meshes/gltf_file.hpp"

namespace sim::formats {

/// Joins the meshes of the `shown` nodes. `placed` has every node at rest. Without `keeps_weights` the result
/// has only its `rest`. Throws InputError.
SkinnedMesh gather_meshes(const GltfFile& file, std::span<const std::uint32_t> shown,
                          std::span<const skeleton::PlacedNode> placed, bool keeps_weights);

}  // namespace sim::formats
