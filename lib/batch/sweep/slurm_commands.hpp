// Calling sbatch, squeue, scontrol and scancel, so that the user's settings for them do not get in the way.
#pragma once

#include <string>
#include <vector>

#include "batch/shell.hpp"

namespace sim::batch {

/// Runs the command for `cluster`, or for the usual one if that is empty, without the variables of the
/// environment that would filter or reshape its work.
ShellResult call_slurm(std::vector<std::string> words, const std::string& cluster,
                       const std::string& input = "");

/// The same, tried a few times, since a busy controller fails a call now and then.
ShellResult call_slurm_patiently(const std::vector<std::string>& words, const std::string& cluster);

/// Throws InputError for one that would keep the sweep from following its job.
void require_harmless_sbatch_arguments(const std::vector<std::string>& arguments);

/// The most tasks that an array may have on any cluster that sbatch may choose with these arguments. Throws
/// InputError where there is no Slurm.
int slurm_array_limit(const std::vector<std::string>& sbatch_arguments);

}  // namespace sim::batch
