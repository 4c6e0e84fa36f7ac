// A scene as a command line names it: a file, and the flags that override its values.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "scene/keys/source.hpp"

namespace sim::batch {

struct SceneFlags {
    std::filesystem::path file;
    std::vector<std::string> assignments;  ///< PATH=VALUE
    std::optional<std::string> frames;
    std::optional<std::string> every;
    std::optional<std::string> formats;  ///< "obj,csv", or "none"

    /// Reads the file. Throws InputError.
    scene::Source source() const;
    /// The flags, without the file, for another command line.
    std::vector<std::string> words() const;
};

}  // namespace sim::batch
