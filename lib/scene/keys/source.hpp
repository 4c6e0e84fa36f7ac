// A scene before it is read: its JSON, and the values that a command line overrides.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "scene/keys/slot.hpp"

namespace sim::scene {

struct Override {
    std::string path;    ///< "objects.ball.position.1"
    std::string value;   ///< as JSON text
    std::string origin;  ///< starts a message about it: "--set gravity.1=-1.62", "runs.csv:3"
};

/// A scene that another extends.
struct BaseFile {
    std::filesystem::path file;
    std::filesystem::path folder;  ///< that of the file, as the scene that is run would name it
    int last_line = 0;
};

struct Source {
    std::filesystem::path file;  ///< named in messages, if there is one; assets are found from its folder
    std::shared_ptr<const formats::Json> json;
    formats::JsonLines lines;
    std::vector<Override> overrides;  ///< applied in order
    /// What has been merged into `json`, the remotest first. `lines` counts on through these and then `file`,
    /// as if they were one text.
    std::vector<BaseFile> bases;

    /// `file` and the bases.
    std::vector<std::filesystem::path> files() const;
};

/// Does not follow `extends`. Throws InputError.
Source parse_source(std::string_view text, const std::filesystem::path& file);

/// The scene that a program's settings come to. Their meshes and the like go into `assets`. Throws WrongKey.
Source written_source(FunctionRef<void(Slot)> write, AssetStore& assets);

/// Gives strict JSON text: that of the value if `typed` is JSON, or else that of `typed` as a string.
std::string value_as_json(const std::string& typed);

/// Reads "PATH=VALUE". Throws InputError.
Override parse_override(const std::string& assignment);

}  // namespace sim::scene
