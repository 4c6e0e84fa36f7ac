// A mesh cut into the primitives of glTF, which have one material, and one texture coordinate at each vertex.
#pragma once

#include <span>

#include "formats/core/table.hpp"
#include "formats/exports/gltf.hpp"

namespace sim::exports {

/// One for each material in use, in the order of `materials`. The mesh is a row of pieces of one size, and
/// `piece_materials` has an index into `materials` for each. Vertices keep their order, and after them come
/// the copies that seams need. Strands become lines, and have one material.
std::vector<formats::GltfPrimitive> gltf_primitives(const formats::FrameMesh& mesh,
                                                    std::span<const formats::GltfMaterial> materials,
                                                    std::span<const std::size_t> piece_materials);

}  // namespace sim::exports
