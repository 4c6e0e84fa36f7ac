#include "batch/sweep/sweep.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "batch/folder/folder_lock.hpp"
#include "batch/stopwatch.hpp"
#include "batch/sweep/earlier_sweep.hpp"
#include "batch/sweep/runs.hpp"
#include "batch/sweep/slurm.hpp"
#include "batch/sweep/slurm_sweep.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/json.hpp"
#include "formats/file.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::batch {
namespace {

void require_compatible_flags(const SweepOptions& options) {
    if (options.executor == Executor::slurm && options.shard) {
        throw InputError("--shard: --executor slurm makes the shards itself; give one of the two");
    }
    if (options.executor != Executor::slurm && !options.sbatch_arguments.empty()) {
        throw InputError("--sbatch-arg: needs --executor slurm");
    }
    require_harmless_sbatch_arguments(options.sbatch_arguments);
}

SweepRuns read_runs(const SweepOptions& options, Monitor& monitor) {
    const NothingToSave nothing_to_save;
    return {options, monitor};
}

class Sweep {
public:
    Sweep(const SweepOptions& options, Monitor& monitor)
        : options_(options), monitor_(monitor), runs_(read_runs(options, monitor)) {}

    SweepSummary run() {
        // An existing folder is locked before it is looked at; a new one is made only for a valid sweep.
        if (std::error_code error; is_directory(options_.run.out, error)) lock();
        runs_.validate();
        summary_.load_seconds = since_start_.seconds();
        if (!monitor_.wants_stop())
            options_.executor == Executor::slurm ? compute_on_slurm() : compute_here();
        summary_.was_stopped = monitor_.wants_stop();
        std::ranges::stable_sort(summary_.times, {}, &RunTime::run);
        summary_.total_seconds = since_start_.seconds();
        return summary_;
    }

private:
    /// Shards share the folder, and lock only their runs.
    void lock() {
        if (!options_.shard && !lock_) lock_.emplace(options_.run.out);
    }

    void begin_writing() {
        lock();
        if (lock_) lock_->begin_writing();
    }

    void clear() {
        if (lock_ && formats::is_present(runs_.folder().runs_folder()))
            remove_slurm_logs(runs_.folder(), [](int /*task*/) { return false; });
        runs_.clear([&](int /*run*/) { return !options_.run.resume; });
    }

    void compute_here() {
        summary_.parallelism =
            share_cores(available_cores(), runs_.most_side_by_side(), options_.jobs, options_.threads);
        if (runs_.would_only_clear()) return keep_earlier_runs("failed");
        begin_writing();
        clear();
        runs_.check_disk();
        summary_.times = runs_.compute(summary_.parallelism.jobs, summary_.parallelism.threads);
        for (const RunTime& time : summary_.times) summary_.step_seconds += time.step_seconds;
        gather();
    }

    void compute_on_slurm() {
        const SlurmArray array =
            plan_slurm_array(options_, runs_, slurm_array_limit(options_.sbatch_arguments));
        summary_.parallelism = {static_cast<int>(array.tasks.size()), array.threads};
        if (monitor_.wants_stop()) return;
        if (array.tasks.empty()) {
            begin_writing();
            clear();
            return gather();
        }
        require_room_for_logs(array);
        SlurmJob job(array);
        begin_writing();
        runs_.check_disk();
        if (sweep_on_slurm(job, array, runs_, summary_.times, monitor_)) return gather();
        keep_earlier_runs("missing");
    }

    /// `status` is that of all the runs, none of which began.
    void keep_earlier_runs(const std::string& status) {
        summary_.has_kept_earlier_runs = true;
        summary_.runs_by_status[status] = static_cast<int>(runs_.own_runs().size());
    }

    void gather() {
        constexpr int most_divergences_shown = 10;
        const auto counted_outcome = [&](int run) {
            RunOutcome outcome = runs_.outcome(run);
            const int count = ++summary_.runs_by_status[outcome.status];
            if (outcome.status == "diverged" && count <= most_divergences_shown) {
                monitor_.warning(runs_.plan().title(run) + ": " + outcome.manifest.cause);
            }
            return outcome;
        };
        if (options_.shard) {
            for (const int run : runs_.own_runs()) counted_outcome(run);
            return;
        }
        runs_.write_tables(counted_outcome);
    }

    const SweepOptions& options_;
    Monitor& monitor_;
    Stopwatch since_start_;
    SweepRuns runs_;
    std::optional<FolderLock> lock_;
    SweepSummary summary_;
};

}  // namespace

Parallelism share_cores(int cores, int runs, std::optional<int> jobs, std::optional<int> threads) {
    const int side_by_side = std::max(1, std::min(runs, jobs.value_or(cores / threads.value_or(1))));
    return {side_by_side, threads.value_or(std::max(1, cores / side_by_side))};
}

std::string summary_as_json(const SweepSummary& sweep) {
    const auto column = [&](auto field) {
        formats::Json values = formats::Json::array();
        for (const RunTime& time : sweep.times) values.push_back(time.*field);
        return values;
    };
    formats::Json json = {{"runs", sweep.runs_by_status},         {"jobs", sweep.parallelism.jobs},
                          {"threads", sweep.parallelism.threads}, {"load_seconds", sweep.load_seconds},
                          {"step_seconds", sweep.step_seconds},   {"total_seconds", sweep.total_seconds}};
    json["times"]["run"] = column(&RunTime::run);
    json["times"]["total_seconds"] = column(&RunTime::total_seconds);
    json["times"]["step_seconds"] = column(&RunTime::step_seconds);
    return formats::format_json(json);
}

SweepSummary sweep(const SweepOptions& options, Monitor& monitor) {
    require_compatible_flags(options);
    return Sweep(options, monitor).run();
}

Rehearsal rehearse_sweep(const SweepOptions& options, Monitor& monitor) {
    require_compatible_flags(options);
    SweepRuns runs(options, monitor);
    runs.validate();
    runs.check_disk();
    if (options.executor == Executor::slurm) {
        int array_limit = runs.plan().run_count();
        try {
            array_limit = slurm_array_limit(options.sbatch_arguments);
        } catch (const InputError& error) {
            monitor.notice(std::string(error.what()) + "; the script assumes no limit on an array's size");
        }
        const SlurmArray array = plan_slurm_array(options, runs, array_limit);
        return {array.tasks.empty() ? "" : array.script(), runs.has_failed_runs()};
    }
    std::string table = plan_header(runs.plan()) + '\n';
    for (const int run : runs.own_runs()) table += plan_cells(runs.plan(), run) + '\n';
    return {table, runs.has_failed_runs()};
}

}  // namespace sim::batch
