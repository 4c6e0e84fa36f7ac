// A parameter sweep: many runs of one scene, on this machine or on a cluster, and a table of their results.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "batch/run/run.hpp"
#include "batch/scene_flags.hpp"
#include "batch/sweep/plan.hpp"
#include "batch/sweep/run_times.hpp"

namespace sim::batch {

enum class Executor { local, slurm };

struct SweepOptions {
    SceneFlags scene;
    std::vector<AxisFlag> axes;
    std::optional<int> samples;  ///< of the distributions among the axes
    RunOptions run;              ///< `out` is the sweep's folder; `threads` is not used
    std::optional<int> threads;  ///< for each run; by default the cores that the jobs leave
    std::optional<int> jobs;     ///< runs side by side, or the tasks of a Slurm array
    std::optional<Shard> shard;
    bool validates_own_runs_only = false;  ///< for shards of a sweep that was validated as a whole
    Executor executor = Executor::local;
    std::vector<std::string> sbatch_arguments;
    std::filesystem::path program;            ///< sim itself, for the job script
    std::filesystem::path system_root = "/";  ///< where /proc and /sys tell of the memory
};

struct Parallelism {
    int jobs = 1;
    int threads = 1;
};

/// Fills in what is not given so that jobs × threads stays within the cores. Runs side by side come first,
/// because they share nothing.
Parallelism share_cores(int cores, int runs, std::optional<int> jobs, std::optional<int> threads);

struct SweepSummary {
    std::map<std::string, int> runs_by_status;
    bool was_stopped = false;
    bool has_kept_earlier_runs = false;  ///< and their table, because no run began
    Parallelism parallelism;
    double load_seconds = 0;  ///< validating
    double step_seconds = 0;  ///< inside the solvers, summed over the runs on this machine
    double total_seconds = 0;
    std::vector<RunTime> times;  ///< in the order of the runs
};

/// Gives what `--json` prints.
std::string summary_as_json(const SweepSummary& sweep);

/// Throws InputError before anything on disk has changed, or OutputError. A run that goes wrong throws
/// nothing: it is a row with its status.
SweepSummary sweep(const SweepOptions& options, Monitor& monitor);

struct Rehearsal {
    std::string text;  ///< the runs as CSV, or for Slurm the job script
    bool has_failed_runs = false;
};

/// Validates as `sweep` does and writes nothing.
Rehearsal rehearse_sweep(const SweepOptions& options, Monitor& monitor);

}  // namespace sim::batch
