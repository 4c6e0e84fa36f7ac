// The keys of the object type `skeleton`, which name joints where its solver counts them.
#pragma once

#include "scene/keys/common.hpp"
#include "scene/objects/skeleton/played_character.hpp"
#include "sim/characters.hpp"

namespace sim::scene {

/// True for a file's first clip and false for none, or else a clip's index or name.
using ClipChoice = std::variant<bool, std::uint32_t, std::string>;

/// The settings that a program can give, and those that only a glTF file needs.
struct SkeletonKeys : SkeletonSettings {
    std::shared_ptr<const formats::Character> character;  ///< what `file` holds, if it is glTF
    ClipChoice clip = true;
};

void declare_skeleton(Keys& keys, SkeletonKeys& all);

/// What the keys come to, with the files read and the names looked up.
struct SkeletonParts {
    skeleton::Settings settings;
    std::vector<double> radii;               ///< m, for each joint
    std::optional<skeleton::MarkerFit> fit;  ///< its clip has gone to the settings
    std::optional<PlayedCharacter> character;
};

/// Fills in the automatic choices. Throws InvalidSetting and InputError.
SkeletonParts make_skeleton_parts(SkeletonKeys& keys, std::vector<std::string>& notices);

/// Gives the settings the joints and the clip of `keys.character`. The result has no playback yet.
PlayedCharacter take_character(const SkeletonKeys& keys, skeleton::Settings& settings,
                               std::vector<std::string>& notices);

}  // namespace sim::scene
