// Why two runs may differ: their lengths, their settings, their assets and the versions of sim that wrote
// them. None of these makes a diff fail.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sim::batch {

struct ChangedSetting {
    std::string path;                 ///< as --set takes it
    std::optional<std::string> a, b;  ///< JSON; none where the scene lacks the key
    std::string list;                 ///< the path of a list with many changes, of which this is the first
    std::size_t more_in_list = 0;
    std::size_t runs = 1;  ///< of a sweep; the values are those of the first
};

struct LastFrames {
    int a, b;
};

enum class AssetChange { content, only_in_a, only_in_b };

class Causes {
public:
    /// Reads the manifests and the resolved scenes of two runs. What is missing or damaged tells nothing.
    void add_runs(const std::filesystem::path& a, const std::filesystem::path& b);

    std::vector<ChangedSetting> settings;  ///< in the order of the scene
    std::map<std::string, AssetChange> assets;
    std::string version_a, version_b;       ///< empty unless they differ
    std::set<char> unread_scenes;           ///< 'A' or 'B', if a run there has no resolved scene
    std::optional<LastFrames> last_frames;  ///< of the first two runs that differ in them
    std::size_t runs = 0;

private:
    std::map<std::string, std::size_t> index_of_setting_;
};

}  // namespace sim::batch
