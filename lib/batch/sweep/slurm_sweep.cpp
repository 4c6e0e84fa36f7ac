#include "batch/sweep/slurm_sweep.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "batch/folder/earlier_run.hpp"
#include "batch/folder/signatures.hpp"
#include "batch/sweep/earlier_sweep.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"

namespace sim::batch {
namespace {

/// Enough to fill a share of a cluster, and within the usual limits on a user's queued jobs.
constexpr int default_slurm_tasks = 100;

std::vector<std::string> task_command(const SweepOptions& options, int threads) {
    std::vector<std::string> words{options.program.string(), "sweep", absolute(options.scene.file).string(),
                                   "--out=" + options.run.out.string()};
    for (const std::string& word : options.scene.words()) words.push_back(word);
    for (const auto& [kind, text] : options.axes) {
        words.push_back((kind == AxisFlag::Kind::vary ? "--vary=" : "--table=") + text);
    }
    if (options.samples) words.push_back("--samples=" + std::to_string(*options.samples));
    words.insert(words.end(),
                 {"--threads=" + std::to_string(threads), "--jobs=1", "--validated", "--verbose",
                  "--checkpoint-seconds=" + formats::number_text(options.run.checkpoint_seconds)});
    return words;
}

/// When each run's manifest was written, which shows whether a task has touched the run.
using ManifestTimes = std::map<int, std::filesystem::file_time_type>;

ManifestTimes manifest_times(const formats::SweepFolder& folder) {
    ManifestTimes times;
    for (const int run : folder.runs()) {
        std::error_code error;
        const auto time = last_write_time(folder.run(run).manifest_file(), error);
        if (!error) times[run] = time;
    }
    return times;
}

/// The log of a task may hold the lines of earlier jobs too.
void read_times(const std::filesystem::path& log, std::vector<RunTime>& times, const std::string& job) {
    std::ifstream file(log);
    bool is_of_job = false;
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(slurm_log_title)) is_of_job = line.ends_with(' ' + job);
        if (const std::optional<RunTime> time = parse_run_time(line); time && is_of_job)
            times.push_back(*time);
    }
}

/// Says which runs each task lost and why, and removes the logs of the tasks that lost none.
void report_lost_runs(const SlurmArray& array, std::map<int, std::string> states, const SweepRuns& runs,
                      FunctionRef<bool(int run)> is_lost, Monitor& monitor) {
    std::map<int, std::set<int>> lost_by_task;
    for (const int run : runs.own_runs()) {
        if (is_lost(run)) lost_by_task[run % array.shard_count].insert(run);
    }
    remove_slurm_logs(runs.folder(), [&](int task) { return lost_by_task.contains(task); });
    for (const auto& [task, lost] : lost_by_task) {
        const std::filesystem::path log = slurm_log_file(array.log_folder, task);
        monitor.warning("Slurm task " + std::to_string(task) + " ended" +
                        (states[task].empty() ? "" : " as " + states[task]) + " without finishing " +
                        (lost.size() == 1 ? "run " : "runs ") + format_ranges(lost) +
                        (formats::is_present(log) ? "; see " + log.string() : ""));
    }
}

}  // namespace

SlurmArray plan_slurm_array(const SweepOptions& options, const SweepRuns& runs, int array_limit) {
    SlurmArray array{.resumes = options.run.resume,
                     .shard_count = std::min(
                         {runs.plan().run_count(), array_limit, options.jobs.value_or(default_slurm_tasks)}),
                     .threads = options.threads.value_or(1),
                     .log_folder = slurm_log_folder(runs.folder()),
                     .sbatch_arguments = options.sbatch_arguments};
    array.command = task_command(options, array.threads);
    for (const int run : runs.own_runs()) {
        if (!options.run.resume || !runs.outcome(run).is_final()) array.tasks.insert(run % array.shard_count);
    }
    return array;
}

void require_room_for_logs(const SlurmArray& array) {
    require_room_for_folder(array.log_folder);
    for (const int task : array.tasks) {
        const std::filesystem::path log = slurm_log_file(array.log_folder, task);
        if (is_taken(log) && !is_slurm_log(log)) refuse_to_replace(log);
    }
}

bool sweep_on_slurm(SlurmJob& job, const SlurmArray& array, SweepRuns& runs, std::vector<RunTime>& times,
                    Monitor& monitor) {
    const ManifestTimes before = manifest_times(runs.folder());
    formats::make_folder(runs.folder().runs_folder());
    formats::make_folder(array.log_folder);
    runs.set_table_aside();
    try {
        job.release();
    } catch (const OutputError&) {
        ::rmdir(array.log_folder.c_str());
        throw;
    }
    monitor.notice("waiting for Slurm job " + job.title() + ", tasks " + format_ranges(array.tasks));
    const std::map<int, std::string> states = job.wait(monitor);
    for (const int task : array.tasks) read_times(slurm_log_file(array.log_folder, task), times, job.id());
    for (const RunTime& time : times) monitor.detail(format_run_time(time));

    const ManifestTimes after = manifest_times(runs.folder());
    const bool is_untouched = !array.resumes && !before.empty() && after == before;
    report_lost_runs(
        array, states, runs, [&](int run) { return is_untouched || !runs.outcome(run).is_final(); }, monitor);
    if (is_untouched) return false;
    // What the tasks that never began have left of another sweep would bar a resume of this one.
    runs.clear([&](int run) {
        const auto then = before.find(run), now = after.find(run);
        return !array.resumes && then != before.end() && now != after.end() && then->second == now->second &&
               (run >= runs.plan().run_count() || !runs.outcome(run).is_final());
    });
    return true;
}

}  // namespace sim::batch
