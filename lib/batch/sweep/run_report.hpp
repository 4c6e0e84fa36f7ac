// What a worker tells its sweep about one run, which it has validated or computed.
#pragma once

#include <string>
#include <vector>

#include "batch/sweep/workers.hpp"

namespace sim::batch {

struct RunReport {
    enum class Verdict { sound, bad_input, failed, crashed };

    Verdict verdict = Verdict::sound;
    std::string cause;  ///< of any other verdict
    std::string fingerprint;
    double disk_bytes = 0;  ///< that are yet to be written
    double memory_bytes = 0;
    double step_seconds = 0;
    std::vector<std::string> notices;
    std::vector<std::string> inputs;  ///< the paths of the files that the scene reads
};

/// In the worker: the report that `work` fills in, or in which its exception is noted, as a task's result.
std::string report_on(FunctionRef<void(RunReport&)> work);

RunReport read_report(const TaskResult& result);

}  // namespace sim::batch
