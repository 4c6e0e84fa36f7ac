// A baseline is a run folder that is cut down to be committed: its manifest and resolved scene, and some rows
// of its statistics, its reports and its last frame.
#pragma once

#include "batch/diff/findings.hpp"
#include "batch/monitor.hpp"
#include "formats/run/run_folder.hpp"

namespace sim::batch {

/// Keeps every row of the statistics of a scene of the default length.
inline constexpr int default_baseline_rows = 256;

/// Makes `baseline` that of a complete run, and returns whether it has changed. No old file is touched until
/// all new ones are written. Files of the user's stay, and one that is in the way is kept under another name.
/// Throws InputError or OutputError.
bool bless(const formats::RunFolder& run, const formats::RunFolder& baseline, int most_rows,
           Monitor& monitor);

/// The baseline is A. Where the rules are exact and one version wrote both, the digests must agree too, and
/// so vouch for the rows that were not kept. Throws InputError.
Findings compare_with_baseline(const formats::RunFolder& baseline, const formats::RunFolder& run,
                               const DiffRules& rules);

}  // namespace sim::batch
