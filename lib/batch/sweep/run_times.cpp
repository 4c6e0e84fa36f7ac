#include "batch/sweep/run_times.hpp"

#include <sstream>

namespace sim::batch {

std::string format_run_time(const RunTime& time) {
    return "run " + std::to_string(time.run) + " took " + std::to_string(time.total_seconds) + " s, " +
           std::to_string(time.step_seconds) + " s of it in the solvers";
}

std::optional<RunTime> parse_run_time(const std::string& line) {
    RunTime time;
    std::string word;
    std::istringstream(line) >> word >> time.run >> word >> time.total_seconds >> word >> time.step_seconds;
    return format_run_time(time) == line ? std::optional(time) : std::nullopt;
}

}  // namespace sim::batch
