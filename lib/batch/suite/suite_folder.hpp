// What a suite's folder holds: scenes, baselines, and flags that always apply.
#pragma once

#include <map>

#include "batch/suite/suite.hpp"

namespace sim::batch {

struct SuiteScene {
    std::string name;
    std::filesystem::path file, baseline;
};

/// All members throw InputError.
class SuiteFolder {
public:
    /// Refuses a folder without scenes.
    explicit SuiteFolder(std::filesystem::path root);

    std::filesystem::path baselines_folder() const { return root_ / "baselines"; }
    /// Those that match any of the globs, each of which must match some. All, if there are none.
    std::vector<SuiteScene> scenes(const std::vector<std::string>& globs) const;
    std::vector<std::string> baselines_without_scenes() const;
    /// Adds what the file suite.flags says. What the options have already wins.
    void add_flags(SuiteOptions& options) const;

private:
    std::filesystem::path root_;
    std::map<std::string, std::filesystem::path> files_;  ///< of the scenes, by name
};

}  // namespace sim::batch
