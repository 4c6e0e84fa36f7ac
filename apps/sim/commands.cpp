#include "commands.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "batch/diff/diff.hpp"
#include "batch/diff/report.hpp"
#include "batch/folder/examples.hpp"
#include "batch/run/describe.hpp"
#include "batch/run/memory.hpp"
#include "batch/shell.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/run/run_folder.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/parallel/vector_path.hpp"
#include "scene/files/assets.hpp"
#include "scene/reference.hpp"
#include "sim/version.hpp"

namespace sim::app {
namespace {

using formats::RunStatus;

static_assert(batch::MemoryWatch::exit_status == exit_status::bad_input);

void show_times(const batch::RunSummary& run, int threads, Terminal& terminal) {
    const auto show = [&](const std::string& what, double seconds) {
        char figures[48];
        std::snprintf(figures, sizeof figures, "%12s %3.0f%%  ", format_duration(seconds).c_str(),
                      100 * seconds / std::max(run.total_seconds, 1e-9));
        terminal.detail(figures + what);
    };
    terminal.detail("threads: " + std::to_string(threads) +
                    "; vectors: " + std::string(name_of(vector_path())));
    show("loading", run.load_seconds);
    for (const auto& [objects, seconds] : run.solver_seconds) show("stepping " + objects, seconds);
    show("statistics", run.statistics_seconds);
    show("frame files", run.frame_seconds);
    show("checkpoints", run.checkpoint_seconds);
    show("digest, checks for NaN, preparing the folder",
         run.total_seconds - run.load_seconds - run.step_seconds - run.write_seconds());
}

int report_run(const batch::RunSummary& run, const std::string& folder, Terminal& terminal) {
    const formats::Manifest& manifest = run.manifest;
    const std::string last = std::to_string(manifest.frames);
    if (manifest.status == RunStatus::diverged) {
        terminal.error(manifest.cause);
        if (manifest.frames >= 0) terminal.say(folder + " keeps the frames up to " + last);
        return exit_status::diverged;
    }
    if (manifest.status == RunStatus::interrupted) {
        terminal.say(manifest.frames < 0 ? "stopped before frame 0; --resume goes on from there"
                                         : "stopped after frame " + last + "; --resume goes on from there");
        return exit_status::stopped + batch::stop_signal();
    }
    terminal.say(run.first_frame > manifest.frames
                     ? folder + " is complete, with frames 0 to " + last
                     : "wrote frames " + std::to_string(run.first_frame) + " to " + last + " to " + folder +
                           " in " + format_duration(run.total_seconds));
    return exit_status::done;
}

int report_sweep(const batch::SweepSummary& sweep, const batch::SweepOptions& options, Terminal& terminal) {
    std::string counts;
    bool is_complete = true, can_go_on = false;
    for (const auto& [status, count] : sweep.runs_by_status) {
        counts += (counts.empty() ? "runs: " : ", ") + std::to_string(count) + ' ' + status;
        is_complete = is_complete && status == "complete";
        can_go_on = can_go_on || (status != "complete" && status != "diverged");
    }
    std::string line = counts + ", in " + format_duration(sweep.total_seconds);
    if (!options.shard) line += "; see " + formats::SweepFolder(options.run.out).results_file().string();
    if (can_go_on) line += "; --resume finishes the rest";
    if (sweep.has_kept_earlier_runs)
        line = "no run began, so " + options.run.out.string() + " keeps its earlier sweep";
    if (counts.empty()) line = sweep.was_stopped ? "stopped before any run began" : "this shard has no runs";
    is_complete ? terminal.say(line) : terminal.error(line);
    terminal.detail("jobs: " + std::to_string(sweep.parallelism.jobs) +
                    "; threads for each: " + std::to_string(sweep.parallelism.threads) +
                    "; validating: " + format_duration(sweep.load_seconds) +
                    "; solvers on this machine: " + format_duration(sweep.step_seconds));
    if (sweep.was_stopped) return exit_status::stopped + batch::stop_signal();
    return is_complete ? exit_status::done : exit_status::difference;
}

scene::Source read_scene(const batch::SceneFlags& scene) {
    const batch::NothingToSave nothing_to_save;
    scene::Source source;
    batch::within_memory(scene.file, [&] { source = scene.source(); });
    return source;
}

/// No refusal, because a scene may be checked on a smaller machine than it is meant for.
void warn_of_little_memory(double needed_bytes, Terminal& terminal) {
    const batch::MemoryRoom room = batch::memory_room();
    if (needed_bytes <= room.limit) return;
    terminal.warning("a run will not fit in memory here: " + room.set_by + " allows " +
                     formats::format_bytes(room.limit));
}

/// Where the system does not say, a job script finds it on its PATH.
std::filesystem::path this_program() {
    std::error_code error;
    const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", error);
    return error ? "sim" : path;
}

}  // namespace

int Session::thread_count() const { return threads ? *threads : available_cores(); }

void print(const std::string& text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw OutputError("the standard output cannot be written");
    }
}

void choose_vector_path() {
    const char* wanted = std::getenv("SIM_SIMD");
    if (wanted == nullptr || *wanted == '\0') return;
    for (const VectorPath path : {VectorPath::baseline, widest_vector_path()}) {
        if (name_of(path) == wanted) return use_vector_path(path);
    }
    throw InputError("SIM_SIMD=" + std::string(wanted) + ": the narrowest path is baseline, and this " +
                     "processor's widest is " + std::string(name_of(widest_vector_path())));
}

std::string version_text() {
    return "sim " + sim::version() + " (vectors: " + std::string(name_of(vector_path())) + ")";
}

int run_command(const batch::SceneFlags& scene, batch::RunOptions options, Session& session) {
    options.threads = session.thread_count();
    batch::catch_stop_signals();
    const scene::Source source = read_scene(scene);
    scene::Assets assets;
    const batch::RunSummary run = batch::run(source, assets, options, session.terminal);
    const int status = report_run(run, options.out.string(), session.terminal);
    show_times(run, options.threads, session.terminal);
    if (session.json) print(batch::summary_as_json(run, options.threads));
    return status;
}

int check_command(const batch::SceneFlags& scene, Session& session) {
    batch::catch_stop_signals();
    const batch::NothingToSave nothing_to_save;
    batch::Description description;
    const auto describe = [&] {
        scene::Assets assets;
        scene::World world(scene.source(), assets);
        for (const std::string& notice : world.take_notices()) session.terminal.notice(notice);
        description = batch::describe(world, session.thread_count());
    };
    with_threads(session.thread_count(), [&] { batch::within_memory(scene.file, describe); });
    print(session.json ? description.json : description.text);
    warn_of_little_memory(description.memory_bytes, session.terminal);
    return exit_status::done;
}

int diff_command(const std::filesystem::path& a, const std::filesystem::path& b,
                 const batch::DiffRules& rules, Session& session) {
    batch::Findings findings;
    with_threads(session.thread_count(), [&] { findings = batch::diff(a, b, rules); });
    for (const std::string& pattern : rules.patterns_not_among(findings.used_patterns)) {
        session.terminal.notice("the pattern " + pattern + " matches nothing that was compared");
    }
    if (const std::set<int>& runs = findings.runs_without_result; !runs.empty()) {
        session.terminal.warning("runs that have no result on either side, and so vouch for nothing: " +
                                 std::to_string(runs.size()) +
                                 (*runs.begin() < 0 ? "" : ", numbered " + batch::format_run_numbers(runs)));
    }
    print(session.json ? batch::findings_as_json(findings) : batch::format_findings(findings));
    return findings.differ() ? exit_status::difference : exit_status::done;
}

int sweep_command(batch::SweepOptions options, bool dry_run, Session& session) {
    options.threads = session.threads;
    options.program = this_program();
    batch::catch_stop_signals();
    if (dry_run) {
        const batch::NothingToSave nothing_to_save;
        const batch::Rehearsal rehearsal = batch::rehearse_sweep(options, session.terminal);
        print(rehearsal.text);
        return rehearsal.has_failed_runs ? exit_status::difference : exit_status::done;
    }
    const batch::SweepSummary sweep = batch::sweep(options, session.terminal);
    const int status = report_sweep(sweep, options, session.terminal);
    if (session.json) print(batch::summary_as_json(sweep));
    return status;
}

int schema_command(bool markdown) {
    print(markdown ? scene::reference_page() : scene::schema());
    return exit_status::done;
}

int init_command(const std::string& example, const std::filesystem::path& folder, Session& session) {
    if (example.empty()) {
        const std::vector<batch::Example> examples = batch::examples();
        std::size_t width = 0;
        for (const batch::Example& each : examples) width = std::max(width, each.name.size());
        for (const auto& [name, description] : examples) {
            std::string line = name;
            line.resize(width + 2, ' ');
            print((line += description) += '\n');
        }
        return exit_status::done;
    }
    const std::vector<std::filesystem::path> paths = batch::write_example(example, folder);
    for (const std::filesystem::path& path : paths) print(path.string() + '\n');
    session.terminal.say("run it with: sim " + batch::shell_word(paths.front().string()) + " --out out/" +
                         paths.front().stem().string());
    return exit_status::done;
}

}  // namespace sim::app
