// What a glTF file has of a rigged character, in the file's units.
#pragma once

#include "formats/core/text.hpp"
#include "kernels/deform/skin.hpp"
#include "kernels/skeleton/node_tree.hpp"

namespace sim::formats {

inline bool is_gltf_name(std::string_view file) {
    const std::string name = in_lower_case(file);
    return name.ends_with(".gltf") || name.ends_with(".glb");
}

/// A mesh that nodes move. A vertex is Σ weight × the node's matrix × `inverse_bind` × its place in `bound`.
struct SkinnedMesh {
    struct Bond {
        std::uint32_t node = 0;
        Affine inverse_bind;
    };

    Mesh rest;  ///< as the nodes at rest leave it
    std::vector<Vec3> bound;
    deform::SkinWeights weights;  ///< each `joint` is an index into `bonds`
    std::vector<Bond> bonds;
};

struct NodeClip {
    std::string name;
    std::vector<skeleton::Channel> channels;
    bool has_morph_weights = false;  ///< which the channels leave out
};

struct Character {
    skeleton::NodeSkeleton skeleton;
    std::vector<NodeClip> clips;
    SkinnedMesh mesh;  ///< may be empty
};

}  // namespace sim::formats
