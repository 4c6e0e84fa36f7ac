#include "batch/sweep/runs.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "batch/folder/earlier_run.hpp"
#include "batch/folder/folder_lock.hpp"
#include "batch/folder/former_defaults.hpp"
#include "batch/folder/signatures.hpp"
#include "batch/run/estimates.hpp"
#include "batch/run/memory.hpp"
#include "batch/sweep/earlier_sweep.hpp"
#include "batch/sweep/seals.hpp"
#include "batch/sweep/summary.hpp"
#include "formats/core/errors.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"
#include "kernels/parallel/parallel.hpp"
#include "scene/loader.hpp"

namespace sim::batch {
namespace {

using Verdict = RunReport::Verdict;

/// An empty folder that stands while a sweep clears the one before it. If that sweep is killed, the mark
/// tells its resume that the runs of another scene were meant to go.
std::filesystem::path clearing_mark(const formats::SweepFolder& folder) {
    return folder.runs_folder() / ".clearing";
}

/// A worker's notices go back to the sweep with its report.
class NoticeCollector : public Monitor {
public:
    explicit NoticeCollector(RunReport& report) : report_(report) {}
    void notice(const std::string& text) override { report_.notices.push_back(text); }

private:
    RunReport& report_;
};

/// All runs of a sweep must have the same defaults, those that it has yet to start too. The first few tell
/// which.
bool sweep_has_former_defaults(const formats::SweepFolder& folder) {
    constexpr std::size_t most_asked = 100;
    std::vector<int> runs = folder.runs();
    runs.resize(std::min(runs.size(), most_asked));
    return std::ranges::any_of(runs, [&](int run) { return has_former_defaults(folder.run(run)); });
}

}  // namespace

SweepRuns::SweepRuns(const SweepOptions& options, Monitor& monitor)
    : options_(options),
      monitor_(monitor),
      source_(options.scene.source()),
      plan_(options.axes, options.samples),
      folder_(options.run.out),
      is_half_cleared_(formats::is_present(clearing_mark(folder_))),
      keeps_former_defaults_(options.run.resume && !is_half_cleared_ && sweep_has_former_defaults(folder_)),
      seals_(options.run.resume && !is_half_cleared_ ? ChecksumList(folder_.checksums_file())
                                                     : ChecksumList()),
      fingerprints_(plan_.run_count()),
      settings_fingerprints_(plan_.run_count()),
      is_finished_(plan_.run_count()),
      memory_left_(physical_room(options.system_root).left) {
    for (int run = 0; run < plan_.run_count(); ++run) {
        if (is_own(run)) own_runs_.push_back(run);
    }
    for (const std::filesystem::path& file : source_.files()) inputs_.add(file);
    for (const auto& [kind, text] : options.axes) {
        if (kind == AxisFlag::Kind::table) inputs_.add(text);
    }
    if (plan_.has_samples()) round_samples();
}

void SweepRuns::round_samples() {
    const auto round_one = [&] {
        const std::optional<std::string> key = scene::key_refusing_a_fraction(source_of(0), assets_);
        return key && plan_.make_whole(*key);
    };
    // A process that forks must have no threads.
    with_threads(1, [&] {
        within_memory(source_.file, [&] {
            while (round_one()) continue;
        });
    });
}

scene::Source SweepRuns::source_of(int run) const {
    scene::Source source = source_;
    for (scene::Override& change : plan_.overrides(run)) source.overrides.push_back(std::move(change));
    return source;
}

void SweepRuns::validate() {
    check_earlier_sweep();
    std::vector<int> tasks(plan_.run_count());
    std::iota(tasks.begin(), tasks.end(), 0);
    if (options_.validates_own_runs_only) tasks = own_runs_;

    std::vector<int> unbuilt;
    std::map<int, RunReport> remarkable;  // told in the order of the runs, whichever worker was quicker
    std::size_t done = 0;
    const auto take_result = [&](const TaskResult& result) {
        if (monitor_.wants_stop()) return false;
        monitor_.progress(std::min(++done, tasks.size()), tasks.size(), "scenes checked");
        const RunReport report = read_report(result);
        if (report.verdict == Verdict::crashed || report.verdict == Verdict::failed)
            unbuilt.push_back(result.task);
        remarkable.erase(result.task);
        fingerprints_[result.task] = report.figures.fingerprint;
        settings_fingerprints_[result.task] = report.figures.settings_fingerprint;
        is_finished_[result.task] = report.figures.is_finished;
        disk_bytes_ += report.figures.disk_bytes;
        largest_run_bytes_ = std::max(largest_run_bytes_, report.figures.memory_bytes);
        for (const std::string& path : report.inputs) inputs_.add(path);
        if (report.verdict != Verdict::sound || !report.notices.empty()) remarkable[result.task] = report;
        return report.verdict != Verdict::bad_input;
    };
    // No more scenes at once than the runs will hold.
    const int jobs = share_cores(available_cores(), plan_.run_count(), options_.jobs, options_.threads).jobs;
    const auto work = [&](int run) {
        return report_on(
            [&](RunReport& report) { with_threads(1, [&] { validate_run(run, jobs, report); }); });
    };
    run_in_workers(tasks, std::min(jobs, available_cores()), work, take_result, monitor_);
    // The others may have taken the memory, as on the login node of a cluster.
    if (jobs > 1 && !unbuilt.empty())
        run_in_workers(std::exchange(unbuilt, {}), 1, work, take_result, monitor_);
    seals_ = {};

    for (const auto& [run, report] : remarkable) {
        if (report.verdict == Verdict::bad_input) throw InputError(report.cause + "\nin " + plan_.title(run));
        take_report(run, report);
    }
    protect_inputs();
}

void SweepRuns::validate_run(int run, int jobs, RunReport& report) {
    const NothingToSave nothing_to_save;
    const scene::Source source =
        keeps_former_defaults_ ? with_former_defaults(source_of(run)) : source_of(run);
    within_memory(source.file, [&] {
        scene::Contents unbuilt = scene::read_unbuilt(source, assets_);
        report.figures.settings_fingerprint = fingerprint_of_settings(unbuilt);
        report.inputs.assign(unbuilt.inputs.begin(), unbuilt.inputs.end());
    });
    if (!find_finished(run, report)) build_run(run, source, jobs, report);
}

bool SweepRuns::find_finished(int run, RunReport& report) const {
    const std::optional<std::uint64_t> seal = seals_.find(sealed_name(run));
    if (!seal) return false;
    const RunOutcome found = read_outcome(folder_.run(run));
    if (seal != seal_of(report.figures.settings_fingerprint, found)) return false;
    if (is_own(run) && !is_untouched(folder_.run(run), found.manifest)) return false;
    report.figures.fingerprint = found.fingerprint;
    return report.figures.is_finished = true;
}

void SweepRuns::build_run(int run, const scene::Source& source, int jobs, RunReport& report) {
    std::optional<scene::World> world;
    // The nodes of a cluster, and other shards, may have more memory than there is here.
    if (options_.executor == Executor::local && is_own(run)) {
        load_for_a_run(world, source, assets_);
    } else {
        within_memory(source.file, [&] { world.emplace(source, assets_); });
    }
    const RunIdentity identity = identify(*world);
    report.figures.fingerprint = fingerprint(identity.manifest, identity.resolved_text);
    report.notices = world->take_notices();
    if (!is_own(run)) return;
    EarlierRun earlier(folder_.run(run), &identity);
    earlier.protect(identity.inputs);
    const bool resumes =
        options_.run.resume && earlier.exists() && !is_left_over(run, report.figures.fingerprint);
    const bool goes_on = resumes && earlier.can_resume(source_of(run));
    if (!goes_on) earlier.examine();
    if (!resumes) earlier.require_clear_way();
    const std::optional<formats::Manifest>& before = earlier.manifest();
    const double share_done = goes_on && before ? (before->frames + 1.0) / (identity.frames + 1.0) : 0;
    if (share_done < 1) report.figures.disk_bytes = (1 - share_done) * estimate_disk_bytes(*world);
    if (share_done < 1 && options_.executor == Executor::local && !options_.jobs && jobs > 1)
        within_memory(source.file,
                      [&] { report.figures.memory_bytes = bytes_of_a_run(*world, memory_left_ / jobs); });
}

int SweepRuns::most_side_by_side() const {
    const auto runs = static_cast<double>(own_runs_.size());
    return static_cast<int>(largest_run_bytes_ > 0 ? std::min(runs, memory_left_ / largest_run_bytes_)
                                                   : runs);
}

void SweepRuns::check_earlier_sweep() {
    require_room_for_folder(folder_.root());
    require_room_for_folder(folder_.runs_folder());
    if (formats::is_present(formats::RunFolder(folder_.root()).manifest_file())) {
        throw InputError(folder_.root().string() +
                         ": holds a single run; name another folder for this sweep");
    }
    // An input is named as such before its runs are found wrong, as they are if the table of results is the
    // --table.
    protect_table(folder_, inputs_);
    if (examine_table(folder_) == TableState::changed) changed_tables_.push_back(folder_.results_file());
    if (varies_seed(plan_) && examine_summary(folder_) == TableState::changed)
        changed_tables_.push_back(folder_.summary_file());
    for (const std::filesystem::path& table : changed_tables_) {
        inputs_.refuse_to_touch(table);
        if (!options_.run.resume || options_.shard) refuse_to_replace(table);
    }
    for (const int run : folder_.runs()) {
        if (monitor_.wants_stop()) return;
        if (!is_own(run)) continue;
        const std::optional<formats::Manifest> earlier = RunRecords(folder_.run(run)).manifest;
        if (!earlier) continue;
        if (options_.run.resume && !is_half_cleared_ && run >= plan_.run_count()) {
            throw InputError(folder_.root().string() + ": cannot be resumed: it holds run " +
                             std::to_string(run) + ", and this sweep has " +
                             std::to_string(plan_.run_count()) + " runs; leave out --resume to start again");
        }
        if (earlier->status == formats::RunStatus::running) {
            const FolderLock nobody_is_writing(folder_.run(run).root());
        }
    }
}

void SweepRuns::protect_inputs() {
    protect_table(folder_, inputs_);
    for (const std::filesystem::path& table : changed_tables_) inputs_.refuse_to_touch(table);
    for (const int run : folder_.runs()) {
        if (monitor_.wants_stop()) return;
        if (!is_own(run)) continue;
        EarlierRun earlier(folder_.run(run));
        earlier.protect(inputs_);
        // No worker has looked at it, and it may be refused.
        if (run >= plan_.run_count() || failed_.contains(run)) with_threads(1, [&] { earlier.examine(); });
    }
}

bool SweepRuns::is_left_over(int run, Fingerprint fingerprint) const {
    return is_half_cleared_ && read_outcome(folder_.run(run), fingerprint).status == "missing";
}

bool SweepRuns::would_only_clear() const {
    const auto is_own_run = [&](int run) { return is_own(run); };
    const auto has_failed = [&](int run) { return failed_.contains(run); };
    return !own_runs_.empty() && std::ranges::all_of(own_runs_, has_failed) &&
           (formats::is_present(folder_.results_file()) || std::ranges::any_of(folder_.runs(), is_own_run));
}

void SweepRuns::set_table_aside() {
    for (const std::filesystem::path& table : std::exchange(changed_tables_, {})) kept_.set_aside(table);
}

void SweepRuns::clear(FunctionRef<bool(int run)> is_doomed) {
    formats::make_folder(folder_.runs_folder());
    // A disk too full for the mark is no reason to refuse a clearing, which makes room.
    if (!options_.run.resume && !options_.shard) ::mkdir(clearing_mark(folder_).c_str(), 0777);
    set_table_aside();
    remove_table(folder_);
    for (const int run : folder_.runs()) {
        const Fingerprint fingerprint = run < plan_.run_count() ? fingerprints_[run] : 0;
        if (!is_own(run) || !(is_doomed(run) || is_left_over(run, fingerprint))) continue;
        const formats::RunFolder folder = folder_.run(run);
        if (std::error_code error; is_directory(folder.root(), error)) {
            FolderLock lock(folder.root());
            lock.begin_writing();
            EarlierRun earlier(folder);
            // Otherwise it is left to the run, which knows its objects.
            if (earlier.names_its_objects() || run >= plan_.run_count()) {
                with_threads(1, [&] { earlier.examine(); });  // a process that forks must have no threads
                earlier.remove();
            }
        }
        ::rmdir(folder.root().c_str());
    }
    if (!options_.shard) ::rmdir(clearing_mark(folder_).c_str());
}

void SweepRuns::check_disk() const { warn_of_a_small_disk(folder_.root(), disk_bytes_, monitor_); }

std::vector<RunTime> SweepRuns::compute(int jobs, int threads) {
    std::vector<int> tasks = own_runs_;
    std::erase_if(tasks, [&](int run) { return failed_.contains(run) || is_finished_[run]; });
    std::vector<RunTime> times;
    times.reserve(tasks.size());
    std::size_t done = 0;
    const auto take_result = [&](const TaskResult& result) {
        monitor_.progress(++done, tasks.size(), "runs");
        const RunReport report = read_report(result);
        // A worker that is stopped while it loads ends at once.
        if (report.verdict == Verdict::crashed && monitor_.wants_stop()) return false;
        if (report.verdict == Verdict::crashed) mark_as_failed(result.task);
        take_report(result.task, report);
        if (report.figures.total_seconds == 0) return true;
        times.push_back({result.task, report.figures.total_seconds, report.figures.step_seconds});
        monitor_.detail(format_run_time(times.back()));
        return true;
    };
    const auto work = [&](int run) {
        return report_on([&](RunReport& report) { compute_run(run, threads, report); });
    };
    run_in_workers(tasks, jobs, work, take_result, monitor_);
    return times;
}

void SweepRuns::compute_run(int run, int threads, RunReport& report) {
    RunOptions options = options_.run;
    options.out = folder_.run(run).root();
    options.threads = threads;
    options.checks_disk = false;
    options.keeps_former_defaults = keeps_former_defaults_;
    NoticeCollector collector(report);
    const RunSummary summary = batch::run(source_of(run), assets_, options, collector);
    const bool was_finished = summary.first_frame > summary.manifest.frames && summary.step_seconds == 0;
    if (was_finished) return;
    report.figures.step_seconds = summary.step_seconds;
    report.figures.total_seconds = summary.total_seconds;
}

void SweepRuns::write_tables(FunctionRef<RunOutcome(int)> outcome) {
    std::vector<std::uint64_t> seals(plan_.run_count());
    const auto sealed_outcome = [&](int run) {
        RunOutcome found = outcome(run);
        if (found.is_final()) seals[run] = seal_of(settings_fingerprints_[run], found);
        return found;
    };
    write_results(folder_, plan_, sealed_outcome, [&](ChecksumListWriter& list) {
        for (int run = 0; run < plan_.run_count(); ++run) {
            if (seals[run] != 0) list.add(sealed_name(run), seals[run]);
        }
    });
    kept_.settle(monitor_);
}

void SweepRuns::take_report(int run, const RunReport& report) {
    for (const std::string& text : report.notices) notice_once(run, text);
    if (report.verdict == Verdict::sound) return;
    monitor_.warning(plan_.title(run) + " failed: " + report.cause);
    failed_.insert(run);
}

/// The manifest of a run that crashed still says that it is running.
void SweepRuns::mark_as_failed(int run) {
    RunOutcome left = outcome(run);
    if (left.status != "running") return;
    try {
        const formats::RunFolder folder = folder_.run(run);
        FolderLock lock(folder.root());
        lock.begin_writing();
        left.manifest.status = formats::RunStatus::failed;
        formats::write_file(folder.manifest_file(), formats::format_manifest(left.manifest));
    } catch (const std::runtime_error& error) {
        monitor_.warning(error.what());
    }
}

RunOutcome SweepRuns::outcome(int run) const {
    RunOutcome found = read_outcome(folder_.run(run), fingerprints_[run]);
    if (failed_.contains(run)) found.status = name_of(formats::RunStatus::failed);
    return found;
}

void SweepRuns::notice_once(int run, const std::string& text) {
    constexpr std::size_t most_notices = 20;
    if (noticed_.size() > most_notices || !noticed_.insert(text).second) return;
    monitor_.notice(noticed_.size() > most_notices
                        ? "further notices are left out; `sim run --set` shows a run's"
                        : "run " + std::to_string(run) + ": " + text);
}

}  // namespace sim::batch
