// A job array on a Slurm cluster, through sbatch, squeue, scontrol and scancel. They are called so that the
// user's settings for them do not get in the way.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "batch/monitor.hpp"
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

/// "0-2,5" for 0, 1, 2 and 5.
std::string format_ranges(const std::set<int>& numbers);

/// Task I runs `command` with `--shard I/shard_count`, from the present working directory. A task that
/// Slurm requeues resumes, if it had come as far as to replace its earlier runs.
struct SlurmArray {
    std::vector<std::string> command;
    bool resumes = false;  ///< whether a task resumes from its first start on
    int shard_count = 1;
    std::set<int> tasks;
    int threads = 1;  ///< for each task
    std::filesystem::path log_folder;
    std::vector<std::string> sbatch_arguments;  ///< they override those in the script

    std::string script() const;
};

class SlurmJob {
public:
    /// Submits the array, held. Throws InputError if Slurm refuses it.
    explicit SlurmJob(const SlurmArray& array);
    SlurmJob(const SlurmJob&) = delete;
    SlurmJob& operator=(const SlurmJob&) = delete;
    /// Cancels the job unless it has ended.
    ~SlurmJob();

    const std::string& id() const { return id_; }
    /// "12", or "12 on CLUSTER".
    std::string title() const;

    /// Throws OutputError.
    void release();
    /// Waits for the job's end; cancels it if the monitor wants a stop. Returns the last state seen of each
    /// task, such as COMPLETED, TIMEOUT or PREEMPTED.
    std::map<int, std::string> wait(Monitor& monitor);

private:
    /// Updates the states, and returns how many tasks have not ended; none if that is not known.
    std::optional<std::size_t> look();

    std::string id_;
    std::string cluster_;            ///< empty for the usual one; an id means nothing on another
    int looks_without_the_job_ = 0;  ///< in a row
    std::size_t task_count_;
    std::map<int, std::string> states_;
    bool has_ended_ = false;
};

}  // namespace sim::batch
