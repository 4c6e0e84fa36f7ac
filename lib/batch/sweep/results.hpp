// results.csv, which is made from the run folders alone and so is the same however the runs were spread.
#pragma once

#include <string>

#include "batch/folder/checksum_list.hpp"
#include "batch/sweep/plan.hpp"
#include "formats/run/run_folder.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::batch {

/// Stands for a run's whole input: version, resolved scene and assets. It is 0 for no run.
using Fingerprint = std::uint64_t;

Fingerprint fingerprint(const formats::Manifest& manifest, const std::string& resolved_text);

struct RunOutcome {
    /// A manifest's status, or "missing" where the folder holds nothing of the run that was planned.
    std::string status = "missing";
    formats::Manifest manifest;
    Fingerprint fingerprint = 0;
    bool stops_at_rest = false;

    /// Whether resuming would change nothing.
    bool is_final() const { return status == "complete" || status == "diverged"; }
};

/// Of whatever run the folder holds.
RunOutcome read_outcome(const formats::RunFolder& folder);
RunOutcome read_outcome(const formats::RunFolder& folder, Fingerprint planned);

/// The cells that start each row of the table: run, the varied paths and the label.
std::string plan_header(const SweepPlan& plan);
std::string plan_cells(const SweepPlan& plan, int run);

/// Writes summary.csv too, if the seed is varied, and the list of checksums, to which `list_runs` adds.
/// `outcome` is asked once for each run. Throws OutputError.
void write_results(const formats::SweepFolder& folder, const SweepPlan& plan,
                   FunctionRef<RunOutcome(int)> outcome, FunctionRef<void(ChecksumListWriter&)> list_runs);

}  // namespace sim::batch
