// The keys of deformers.
#pragma once

#include "scene/keys/common.hpp"
#include "scene/objects/follow.hpp"
#include "sim/characters.hpp"

namespace sim::scene {

/// The key `deformers`.
void declare_deformers(Keys& keys, std::vector<DeformerSettings>& deformers);

/// Reads a table with the columns vertex, joint and weight, or with a row for each vertex and a column for
/// each joint. Throws InputError, naming the line, for weights that do not match the mesh or the joints.
deform::SkinWeights read_skin_weights(const TextFile& file, std::span<const skeleton::Joint> joints,
                                      std::size_t vertex_count);

/// Gives none unless the skeleton is from a glTF file, and the shape is that file's mesh, which may have been
/// subdivided to `vertex_count`. Throws InvalidSetting.
std::optional<deform::BindPose> find_bind_pose(const Object& skeleton, const Shape& shape,
                                               std::size_t vertex_count, std::vector<std::string>& notices);

}  // namespace sim::scene
