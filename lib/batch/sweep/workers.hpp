// Tasks in processes of their own, so that one that crashes takes no other with it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "batch/monitor.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::batch {

struct TaskResult {
    int task = 0;
    bool crashed = false;
    std::string text;  ///< what the task returned, or how its process ended
};

/// Forks up to `workers` processes, which inherit all that this one has loaded and take the tasks in order,
/// and calls `on_result` here for each. After that has returned false, no more tasks begin. A worker that
/// dies is replaced. Once the monitor wants a stop, the workers get SIGTERM and no more tasks. This process
/// must have no other threads.
void run_in_workers(std::span<const int> tasks, int workers, FunctionRef<std::string(int)> work,
                    FunctionRef<bool(const TaskResult&)> on_result, Monitor& monitor);

/// What a worker tells its sweep about one run, which it has validated or computed.
struct RunReport {
    enum class Verdict { sound, bad_input, failed, crashed };

    Verdict verdict = Verdict::sound;
    std::string cause;  ///< of any other verdict
    struct Figures {
        std::uint64_t fingerprint = 0, settings_fingerprint = 0;
        bool is_finished = false;  ///< and whole, so that there is nothing to do
        double disk_bytes = 0;     ///< that are yet to be written
        double memory_bytes = 0;
        double step_seconds = 0, total_seconds = 0;
    } figures;
    std::vector<std::string> notices;
    std::vector<std::string> inputs;  ///< the paths of the files that the scene reads
};

/// In the worker: the report that `work` fills in, or in which its exception is noted, as a task's result.
std::string report_on(FunctionRef<void(RunReport&)> work);

RunReport read_report(const TaskResult& result);

}  // namespace sim::batch
