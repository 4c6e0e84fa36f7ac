// What a worker does with one scene of a suite.
#pragma once

#include "batch/suite/suite_folder.hpp"

namespace sim::batch {

struct SceneReport {
    CaseResult result;
    std::vector<std::string> warnings;
    UsedPatterns used_patterns;
};

/// Runs the scene into `out`, and compares or blesses that. Whatever goes wrong is in the report.
SceneReport test_scene(const SuiteScene& scene, const std::filesystem::path& out, const SuiteOptions& options,
                       int threads);

/// As bytes that pass between processes, and back.
std::string packed(const SceneReport& report);
SceneReport unpacked(const std::string& bytes);

}  // namespace sim::batch
