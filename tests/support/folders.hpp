// Whole folders as values, and a small scene to fill them with.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "formats/file.hpp"

namespace sim::test {

/// Each file's bytes by its path within the folder. A folder is an entry too, ending in a slash.
using FolderContents = std::map<std::string, std::string>;

inline FolderContents contents_of(const std::filesystem::path& folder) {
    FolderContents contents;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        const std::string name = entry.path().lexically_relative(folder).string();
        contents[entry.is_directory() ? name + '/' : name] =
            entry.is_directory() ? "" : formats::read_file(entry);
    }
    return contents;
}

/// The paths that the two do not have alike; a failed `CHECK(differences(a, b) == no_files)` names them.
inline std::vector<std::string> differences(const FolderContents& a, FolderContents b) {
    std::vector<std::string> names;
    for (const auto& [name, bytes] : a) {
        const auto other = b.extract(name);
        if (!other || other.mapped() != bytes) names.push_back(name);
    }
    for (const auto& [name, bytes] : b) names.push_back(name);
    return names;
}

inline std::vector<std::string> differences(const std::filesystem::path& a, const std::filesystem::path& b) {
    return differences(contents_of(a), contents_of(b));
}

inline const std::vector<std::string> no_files;

/// A sheet of nine vertices swings over a floor that never moves.
inline const std::string small_scene = R"({"objects": {
    "floor": {"type": "collider", "shape": "plane"},
    "sheet": {"type": "cloth", "shape": {"type": "grid", "size": [1, 1], "resolution": [3, 3]},
              "position": [0, 2, 0], "pins": [{"vertices": [0, 2]}]}}})";

}  // namespace sim::test
