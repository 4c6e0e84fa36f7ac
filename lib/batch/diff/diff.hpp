// Compares two run folders, two sweep folders or two files by what the files hold; no digest is trusted.
#pragma once

#include <filesystem>

#include "batch/diff/findings.hpp"
#include "batch/diff/rules.hpp"

namespace sim::batch {

/// Throws InputError if either is missing, they are of different kinds, or there is nothing to compare.
Findings diff(const std::filesystem::path& a, const std::filesystem::path& b, const DiffRules& rules);

}  // namespace sim::batch
