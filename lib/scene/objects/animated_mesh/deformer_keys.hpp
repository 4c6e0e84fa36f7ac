// The keys of deformers. Those that name other objects have more than their solver's settings.
#pragma once

#include "kernels/deform/stack.hpp"
#include "scene/keys/common.hpp"
#include "scene/objects/follow.hpp"

namespace sim::scene {

struct SkinKeys {
    deform::Skin skin;
    std::string skeleton;
    std::optional<TextFile> weights;
};

struct LaplacianKeys {
    struct Grip : deform::Laplacian::Grip {
        std::optional<Follow> follow;
    };
    std::vector<Grip> handles;
    deform::Laplacian::Weights weights = deform::Laplacian::Weights::cotangent;
};

using DeformerKeys = std::variant<deform::Barr, deform::Squash, deform::Ffd, deform::Effd, deform::Cage,
                                  LaplacianKeys, SkinKeys, deform::BlendShapes>;

/// The key `deformers`.
void declare_deformers(Keys& keys, std::vector<DeformerKeys>& deformers);

/// Reads a table with the columns vertex, joint and weight, or with a row for each vertex and a column for
/// each joint. Throws InputError, naming the line, for weights that do not match the mesh or the joints.
deform::SkinWeights read_skin_weights(const TextFile& file, std::span<const skeleton::Joint> joints,
                                      std::size_t vertex_count);

}  // namespace sim::scene
