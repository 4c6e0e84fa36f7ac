// The runs of one sweep and their folders: checking them, clearing them, and computing them on this machine.
#pragma once

#include <set>

#include "batch/folder/user_files.hpp"
#include "batch/sweep/results.hpp"
#include "batch/sweep/sweep.hpp"
#include "batch/sweep/workers.hpp"

namespace sim::batch {

class SweepRuns {
public:
    /// Reads the scene and the tables. Throws InputError.
    SweepRuns(const SweepOptions& options, Monitor& monitor);

    const SweepPlan& plan() const { return plan_; }
    const formats::SweepFolder& folder() const { return folder_; }
    /// The runs of this shard, or all runs if there are no shards.
    const std::vector<int>& own_runs() const { return own_runs_; }

    /// Builds each run's scene in a worker, which loads every asset, and looks at the folders of this shard's
    /// runs. A resumed run that is finished is not built. Throws InputError for the first run that is wrong.
    /// One that cannot be built for another cause, such as a crash or a lack of memory, has failed. Changes
    /// nothing.
    void validate();
    bool has_failed_runs() const { return !failed_.empty(); }
    /// Whether no run can begin, so that an earlier sweep would be cleared for nothing.
    bool would_only_clear() const;
    /// This shard's runs, or as many of the largest as fit in memory unless --jobs is given.
    int most_side_by_side() const;
    /// Moves the tables that have been changed out of a resumed sweep's way.
    void set_table_aside();
    /// Removes the table, and those earlier runs of this shard that `is_doomed` names.
    void clear(FunctionRef<bool(int run)> is_doomed);
    /// Writes the tables and the seals, and then deletes or reports the tables that were set aside.
    void write_tables(FunctionRef<RunOutcome(int)> outcome);
    /// Warns if the runs that are left will not fit on the disk.
    void check_disk() const;
    /// Computes the runs that are not finished.
    std::vector<RunTime> compute(int jobs, int threads);

    RunOutcome outcome(int run) const;

private:
    scene::Source source_of(int run) const;
    bool is_own(int run) const { return !options_.shard || options_.shard->includes(run); }
    /// Gives whole numbers to the sampled keys that take no others.
    void round_samples();
    void check_earlier_sweep();
    /// Whether the run's folder holds what a sweep was clearing when it was killed.
    bool is_left_over(int run, Fingerprint fingerprint) const;
    /// Refuses to replace the table or a run if any run reads it, since one may read the frames of another.
    void protect_inputs();

    // These run in a worker.
    void validate_run(int run, int jobs, RunReport& report);
    /// Fills in the report if the run has its seal and is whole.
    bool find_finished(int run, RunReport& report) const;
    void build_run(int run, const scene::Source& source, int jobs, RunReport& report);
    void compute_run(int run, int threads, RunReport& report);

    /// Passes on the notices, and records a failure.
    void take_report(int run, const RunReport& report);
    void mark_as_failed(int run);
    void notice_once(int run, const std::string& text);

    const SweepOptions& options_;
    Monitor& monitor_;
    scene::Source source_;
    SweepPlan plan_;
    formats::SweepFolder folder_;
    bool is_half_cleared_;
    bool keeps_former_defaults_;
    scene::Assets assets_;  ///< each worker fills its own copy
    InputFiles inputs_;
    std::vector<std::filesystem::path> changed_tables_;
    KeptFiles kept_;
    std::vector<int> own_runs_;
    ChecksumList seals_;  ///< of a sweep that is resumed, until it is validated
    std::vector<Fingerprint> fingerprints_, settings_fingerprints_;  ///< by run
    std::vector<bool> is_finished_;                                  ///< by run
    double disk_bytes_ = 0;         ///< of the runs that this shard has yet to finish
    double memory_left_;            ///< in bytes, before any worker starts
    double largest_run_bytes_ = 0;  ///< of memory
    std::set<int> failed_;          ///< whose folder may not say so
    std::set<std::string> noticed_;
};

}  // namespace sim::batch
