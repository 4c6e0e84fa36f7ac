// A character from glTF as a skeleton plays it, which is what a skin needs to know of that skeleton.
#pragma once

#include "formats/core/character.hpp"
#include "kernels/skeleton/clip.hpp"

namespace sim::scene {

class Object;

struct PlayedCharacter {
    std::shared_ptr<const formats::Character> character;
    std::string file;
    double scale = 1;                             ///< m in a unit of the file
    std::span<const skeleton::Channel> channels;  ///< of the character's clip that is played; none at rest
    skeleton::Playback playback;
};

/// Gives null unless the object is a skeleton from a glTF file.
const PlayedCharacter* played_character(const Object& object);

}  // namespace sim::scene
