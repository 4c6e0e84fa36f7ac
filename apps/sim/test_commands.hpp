// The commands that judge scenes: against their baselines, and against themselves at finer steps.
#pragma once

#include "batch/suite/suite.hpp"
#include "commands.hpp"

namespace sim::app {

int test_command(batch::SuiteOptions options, const std::optional<std::filesystem::path>& junit,
                 Session& session);

/// With a folder in `options`, it writes the three runs there too.
int converge_command(const batch::SceneFlags& scene, const batch::RunOptions& options, Session& session);

}  // namespace sim::app
