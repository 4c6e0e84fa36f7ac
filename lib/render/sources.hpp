// Keeps pictures and exports from replacing what they are made from.
#pragma once

#include <filesystem>
#include <span>

namespace sim::render {

/// Throws InputError if `out` is, or could become, a frame, a file of statistics or the table of a sweep.
void require_outside_runs(const std::filesystem::path& out);

/// Throws InputError if one of `outputs` is there already, and the run or sweep in `folder` links to it or
/// its scene read it.
void require_no_sources(const std::filesystem::path& folder, std::span<const std::filesystem::path> outputs);

}  // namespace sim::render
