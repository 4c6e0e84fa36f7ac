// How long each run of a sweep took. Times differ from sweep to sweep, so none is kept in its folder.
#pragma once

#include <optional>
#include <string>

namespace sim::batch {

/// Wall times, of what this command computed of the run.
struct RunTime {
    int run = 0;
    double total_seconds = 0;
    double step_seconds = 0;  ///< inside the solvers
};

/// "run 3 took 1.250000 s, 1.200000 s of it in the solvers", which is also how a Slurm task tells its sweep.
std::string format_run_time(const RunTime& time);
std::optional<RunTime> parse_run_time(const std::string& line);

}  // namespace sim::batch
