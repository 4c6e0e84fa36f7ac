// A sweep as a Slurm array. Each task replaces its own earlier runs, so a job that never starts costs none.
#pragma once

#include "batch/sweep/runs.hpp"
#include "batch/sweep/slurm.hpp"

namespace sim::batch {

SlurmArray plan_slurm_array(const SweepOptions& options, const SweepRuns& runs, int array_limit);

/// Throws InputError if a task would write its log into a file that is not sim's.
void require_room_for_logs(const SlurmArray& array);

/// Releases the job, waits for it, adds the `times` of its runs, and says which runs it lost. Returns false
/// if the folder holds an earlier sweep still, because no task began a run. Otherwise the folder is ready for
/// its table.
bool sweep_on_slurm(SlurmJob& job, const SlurmArray& array, SweepRuns& runs, std::vector<RunTime>& times,
                    Monitor& monitor);

}  // namespace sim::batch
