#include "test_commands.hpp"

#include <algorithm>

#include "batch/converge/report.hpp"
#include "batch/run/memory.hpp"
#include "batch/suite/report.hpp"
#include "formats/core/errors.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::app {
namespace {

bool has_verdict(const batch::SuiteResult& suite, batch::CaseResult::Verdict verdict) {
    return std::ranges::count(suite.cases, verdict, &batch::CaseResult::verdict) > 0;
}

int status_of_suite(const batch::SuiteResult& suite) {
    using enum batch::CaseResult::Verdict;
    if (has_verdict(suite, stopped) && batch::stop_signal() != 0)
        return exit_status::stopped + batch::stop_signal();
    if (has_verdict(suite, cannot_write)) return exit_status::cannot_write;
    return std::ranges::all_of(suite.cases, &batch::CaseResult::is_sound) ? exit_status::done
                                                                          : exit_status::difference;
}

/// Returns false if a signal has stopped one.
bool write_study_runs(const batch::StudyRuns& runs, const batch::RunOptions& options, scene::Assets& assets,
                      Session& session) {
    for (const batch::StudyRun& run : runs) {
        batch::RunOptions own = options;
        own.out /= "steps_" + std::to_string(run.steps_per_frame);
        own.threads = session.thread_count();
        batch::run(run.source, assets, own, session.terminal);
        if (batch::stop_signal() != 0) return false;
    }
    return true;
}

}  // namespace

int test_command(batch::SuiteOptions options, const std::optional<std::filesystem::path>& junit,
                 Session& session) {
    options.threads = session.threads;
    if (junit) batch::require_room_for_junit(*junit);
    batch::catch_stop_signals();
    const batch::SuiteResult suite =
        batch::run_suite(options, session.terminal, [&](const batch::CaseResult& result) {
            if (session.json || (result.is_sound() && session.terminal.is_quiet())) return;
            session.terminal.clear_progress();
            print(batch::format_case(result));
        });
    session.terminal.clear_progress();
    print(session.json ? batch::suite_as_json(suite) : batch::format_totals(suite));
    if (junit) batch::write_junit(*junit, suite);
    for (const std::string& name : suite.orphans) {
        session.terminal.warning((options.folder / "baselines" / name).string() + " has no scene " + name +
                                 ".json; delete it if the scene is gone for good");
    }
    if (has_verdict(suite, batch::CaseResult::Verdict::differs)) {
        session.terminal.say(
            "A is the baseline and B the new run; " +
            (options.out ? "the runs are in " + options.out->string() : "--out DIR keeps the runs") +
            ", and --bless accepts them");
    }
    return status_of_suite(suite);
}

int converge_command(const batch::SceneFlags& scene, const batch::RunOptions& options, Session& session) {
    if (options.resume && options.out.empty()) throw InputError("--resume: needs --out");
    batch::catch_stop_signals();
    const auto in_memory = [&](FunctionRef<void()> work) {
        const batch::NothingToSave nothing_to_save;
        with_threads(session.thread_count(), [&] { batch::within_memory(scene.file, work); });
    };
    scene::Assets assets;
    batch::StudyRuns runs;
    in_memory([&] { runs = batch::plan_study(scene.source(), assets, session.terminal); });
    if (!options.out.empty() && !write_study_runs(runs, options, assets, session))
        return exit_status::stopped + batch::stop_signal();
    batch::Study study;
    in_memory([&] { study = batch::run_study(runs, assets, session.terminal); });
    session.terminal.clear_progress();
    print(session.json ? batch::study_as_json(runs, study) : batch::format_study(runs, study));
    return study.has_diverged() ? exit_status::diverged : exit_status::done;
}

}  // namespace sim::app
