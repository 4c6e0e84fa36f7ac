// A scene before it is read: its JSON, and the values that a command line overrides.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/json.hpp"

namespace sim::scene {

struct Override {
    std::string path;  ///< "objects.ball.position.1"
    formats::Json value;
    std::string origin;  ///< starts a message about it: "--set gravity.1=-1.62", "runs.csv:3"
};

struct Source {
    std::filesystem::path file;  ///< named in messages; assets are found from its folder
    formats::Json json;
    std::vector<Override> overrides;  ///< applied in order
};

/// Throws InputError.
Source read_source(const std::filesystem::path& file);

/// JSON if the text is JSON, or else the text as a string.
formats::Json parse_value(const std::string& text);

/// From "PATH=VALUE". Throws InputError.
Override parse_override(const std::string& assignment);

}  // namespace sim::scene
