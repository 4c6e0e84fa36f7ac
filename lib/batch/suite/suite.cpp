#include "batch/suite/suite.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "batch/folder/earlier_run.hpp"
#include "batch/suite/case.hpp"
#include "batch/sweep/sweep.hpp"
#include "batch/sweep/workers.hpp"
#include "formats/core/errors.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::batch {
namespace {

/// A new folder among the system's temporary ones, which is removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder() {
        std::error_code error;
        std::string name = (std::filesystem::temp_directory_path(error) / "sim-suite-XXXXXX").string();
        if (error || mkdtemp(name.data()) == nullptr)
            throw OutputError("no temporary folder can be made for the runs; set TMPDIR, or give --out");
        path_ = name;
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() { remove_folder(path_); }

    const std::filesystem::path& path() const { return path_; }
    /// As soon as a run has been compared, so that the disk holds only those under way.
    void remove_run(const std::string& name) const { remove_folder(path_ / name); }

private:
    static void remove_folder(const std::filesystem::path& folder) {
        std::error_code error;
        remove_all(folder, error);
    }

    std::filesystem::path path_;
};

/// A baseline looks like an earlier run, which a new one would replace.
void require_apart_from_baselines(const std::filesystem::path& out, const std::vector<SuiteScene>& scenes) {
    require_room_for_folder(out);
    for (const SuiteScene& scene : scenes) {
        std::error_code error;
        if (weakly_canonical(absolute(out / scene.name), error) ==
            weakly_canonical(absolute(scene.baseline), error))
            throw InputError("--out " + out.string() + ": is where the baselines are; name another folder");
    }
}

/// Passes the reports on in the order of the scenes, whatever the order in which they come.
class ReportQueue {
public:
    ReportQueue(std::size_t count, Monitor& monitor, FunctionRef<void(const CaseResult&)> on_case)
        : reports_(count), monitor_(monitor), on_case_(on_case) {}

    bool has(std::size_t index) const { return reports_[index].has_value(); }

    void add(std::size_t index, SceneReport report) {
        reports_[index] = std::move(report);
        while (cases.size() < reports_.size()) {
            const std::optional<SceneReport>& next = reports_[cases.size()];
            if (!next) break;
            for (const std::string& warning : next->warnings)
                monitor_.warning(next->result.name + ": " + warning);
            used_patterns.insert(next->used_patterns.begin(), next->used_patterns.end());
            on_case_(cases.emplace_back(next->result));
        }
        monitor_.progress(++added_, reports_.size(), "scenes");
    }

    std::vector<CaseResult> cases;
    UsedPatterns used_patterns;

private:
    std::vector<std::optional<SceneReport>> reports_;
    std::size_t added_ = 0;
    Monitor& monitor_;
    FunctionRef<void(const CaseResult&)> on_case_;
};

void test_scenes(const std::vector<SuiteScene>& scenes, const SuiteOptions& options, Monitor& monitor,
                 ReportQueue& queue) {
    std::optional<ScratchFolder> scratch;
    const std::filesystem::path runs = options.out ? *options.out : scratch.emplace().path();
    std::vector<int> tasks(scenes.size());
    std::iota(tasks.begin(), tasks.end(), 0);
    const Parallelism cores =
        share_cores(available_cores(), static_cast<int>(scenes.size()), options.jobs, options.threads);
    const auto work = [&](int task) {
        return packed(test_scene(scenes[task], runs / scenes[task].name, options, cores.threads));
    };
    const auto take = [&](const TaskResult& done) {
        const std::string& name = scenes[done.task].name;
        if (scratch) scratch->remove_run(name);
        if (!done.crashed) {
            queue.add(done.task, unpacked(done.text));
        } else if (!monitor.wants_stop()) {
            queue.add(done.task, {{name, CaseResult::Verdict::error, "its process crashed: " + done.text}});
        }
        return true;
    };
    run_in_workers(tasks, cores.jobs, work, take, monitor);
    for (const int task : tasks) {
        if (!queue.has(task)) queue.add(task, {{scenes[task].name}});
    }
}

}  // namespace

SuiteResult run_suite(SuiteOptions options, Monitor& monitor, FunctionRef<void(const CaseResult&)> on_case) {
    const SuiteFolder folder(options.folder);
    folder.add_flags(options);
    const std::vector<SuiteScene> scenes = folder.scenes(options.names);
    if (options.out) require_apart_from_baselines(*options.out, scenes);

    ReportQueue queue(scenes.size(), monitor, on_case);
    test_scenes(scenes, options, monitor, queue);
    const auto was_compared = [](const CaseResult& result) { return !result.diff_json.empty(); };
    if (options.names.empty() && std::ranges::all_of(queue.cases, was_compared)) {
        for (const std::string& pattern : options.rules.patterns_not_among(queue.used_patterns))
            monitor.notice("the pattern " + pattern + " matches nothing that was compared");
    }
    std::error_code error;
    return {canonical(options.folder, error).filename().string(), std::move(queue.cases),
            folder.baselines_without_scenes()};
}

}  // namespace sim::batch
