// A job array on a Slurm cluster, through sbatch, squeue, scontrol and scancel.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "batch/monitor.hpp"

namespace sim::batch {

/// The most tasks that the cluster lets an array have. Throws InputError where there is no Slurm.
int slurm_array_limit();

/// "0-2,5" for 0, 1, 2 and 5.
std::string format_ranges(const std::set<int>& numbers);

/// Task I runs `command` with `--shard I/shard_count`, from the present working directory.
struct SlurmArray {
    std::vector<std::string> command;
    int shard_count = 1;
    std::set<int> tasks;
    int threads = 1;  ///< for each task
    std::filesystem::path log_folder;
    std::vector<std::string> sbatch_arguments;  ///< they override those in the script

    std::filesystem::path log_file(int task) const;
    std::string script() const;
};

/// Removes the tasks' logs of an earlier array, and the folder if that empties it. Throws OutputError.
void remove_slurm_logs(const std::filesystem::path& log_folder);

class SlurmJob {
public:
    /// Submits the array, held. Throws InputError if Slurm refuses it.
    explicit SlurmJob(const SlurmArray& array);
    SlurmJob(const SlurmJob&) = delete;
    SlurmJob& operator=(const SlurmJob&) = delete;
    /// Cancels the job unless it has ended.
    ~SlurmJob();

    const std::string& id() const { return id_; }

    /// Releases the job and waits for its end; cancels it if the monitor wants a stop. Returns the last state
    /// seen of each task, such as COMPLETED, TIMEOUT or PREEMPTED.
    std::map<int, std::string> run(Monitor& monitor);

private:
    /// Updates the states, and returns how many tasks have not ended; none if Slurm did not answer.
    std::optional<std::size_t> look();

    std::string id_;
    std::size_t task_count_;
    std::map<int, std::string> states_;
    bool has_ended_ = false;
};

}  // namespace sim::batch
