// Replaces the files of a baseline, and loses none of the user's.
#pragma once

#include <map>
#include <string>

#include "batch/monitor.hpp"
#include "formats/run/run_folder.hpp"

namespace sim::batch {

/// Texts by their paths within the baseline.
using BaselineFiles = std::map<std::filesystem::path, std::string>;

/// `files` are taken from `run`, which afterwards agrees with the baseline, whatever that folder held.
/// Returns whether the baseline has changed. Throws InputError or OutputError.
bool replace_baseline(const formats::RunFolder& baseline, BaselineFiles files, const formats::RunFolder& run,
                      Monitor& monitor);

}  // namespace sim::batch
