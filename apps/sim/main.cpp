// The command line. This is the one file that includes CLI11.
#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <utility>

#include "commands.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "kernels/core/limits.hpp"
#include "manual.hpp"
#include "picture_commands.hpp"
#include "test_commands.hpp"

namespace sim::app {
namespace {

constexpr int most_threads = 1024;
constexpr int most_jobs = 10'000;

CommandHelp help_of(const CLI::App& command) {
    CommandHelp help{
        .name = command.get_name(), .description = command.get_description(), .footer = command.get_footer()};
    for (const CLI::Option* option : command.get_options()) {
        if (option == command.get_help_ptr()) continue;
        const std::string names = option->get_name(true, true);
        help.flags.push_back({names, option->get_type_name(), option->get_description()});
        if (option->get_positional())
            help.positionals.push_back(option->get_required() ? names : '[' + names + ']');
    }
    return help;
}

/// The flags of all commands. Once they are parsed, the chosen command's action runs.
class CommandLine {
public:
    explicit CommandLine(Session& session) : session_(session) {
        app_.set_version_flag("-V,--version", version_text,
                              "Show the version and the vector instructions in use");
        app_.require_subcommand(0, 1);
        app_.get_formatter()->column_width(28);
        app_.footer(
            R"(`sim scene.json ...` is short for `sim run scene.json ...`, and `sim COMMAND --help` says more.

Examples:
  sim init bunny                                  write an example scene here
  sim bunny.json --frames 200 --out out/bunny     simulate it
  sim check bunny.json                            validate and describe it
  sim diff baseline out/bunny --atol 1e-6         compare two runs
  sim test scenes                                 compare a folder of scenes with their baselines
  sim converge bunny.json                         measure how much the result depends on the step
  sim sweep bunny.json --vary seed=0..9 --out s   run it for many values

Exit status: 0 done; 1 a difference, a failed test or a sweep's failed run; 2 bad input, nothing changed;
3 diverged; 4 output could not be written; 130 or 143 stopped, and --resume goes on.)");
        add_run();
        add_check();
        add_diff();
        add_test();
        add_converge();
        add_sweep();
        add_render();
        add_export();
        add_init();
        add_schema();
        add_manual();
    }

    int execute(std::vector<std::string> words) {
        if (words.empty()) {
            session_.terminal.error(app_.help());
            return exit_status::bad_input;
        }
        if (words.front() == "help") {
            words.erase(words.begin());
            words.emplace_back("--help");
        }
        if (implies_run(words.front())) words.insert(words.begin(), "run");
        const std::string command = words.front();
        std::reverse(words.begin(), words.end());
        try {
            app_.parse(words);
        } catch (const CLI::Success& request) {
            return app_.exit(request);
        } catch (const CLI::ParseError& error) {
            throw InputError(std::string(error.what()) + "; see `sim " + command + " --help`");
        }
        return actions_.at(command)();
    }

private:
    bool implies_run(const std::string& word) const {
        if (actions_.contains(word) || word == "-h" || word == "--help" || word == "-V" ||
            word == "--version")
            return false;
        std::error_code error;
        if (word.find_first_of("-./") != word.npos || std::filesystem::exists(word, error)) return true;
        std::string names;
        for (const auto& [name, action] : actions_) names += (names.empty() ? "" : ", ") + name;
        throw InputError(formats::excerpt(word) + " is neither a file nor a command; the commands are " +
                         names);
    }

    CLI::App& add_command(const std::string& name, const std::string& help, const std::string& examples,
                          std::function<int()> action) {
        actions_[name] = std::move(action);
        return *app_.add_subcommand(name, help)->footer("Examples:" + examples);
    }

    /// `name` is a flag and the name of its value, "--out DIR", or a positional word. The last one given
    /// wins.
    template <class Target>
    static CLI::Option* add_text(CLI::App& command, const std::string& name, Target& target,
                                 const std::string& help) {
        return add_value(command, name, help, [&target, name](const std::string& text) {
            // As in `--out $UNSET --resume`, where CLI11 takes the next flag for the value.
            if (text.starts_with("--")) throw InputError(name + ": the value is missing before " + text);
            target = text;
        });
    }

    static CLI::Option* add_value(CLI::App& command, const std::string& name, const std::string& help,
                                  const std::function<void(const std::string&)>& take) {
        const std::size_t space = name.find(' ');
        CLI::Option* option = command.add_option_function(name.substr(0, space), take, help);
        return space == name.npos ? option->type_name("")
                                  : option->type_name(name.substr(space + 1))->take_last();
    }

    /// Each value is taken as it comes, and whole: CLI11's own lists would take "[1,2]" for two values.
    static void add_repeatable(CLI::App& command, const std::string& name, const std::string& help,
                               const std::function<void(const std::string&)>& take) {
        add_value(command, name, help + "; repeatable", take)->trigger_on_parse();
    }

    static auto append_to(std::vector<std::string>& list) {
        return [&list](const std::string& text) { list.push_back(text); };
    }

    /// CLI11 would read 010 as 8 and wrap −1.
    static void add_count(CLI::App& command, const std::string& name, std::optional<int>& target, int least,
                          int most, const std::string& help) {
        add_value(command, name, help, [&target, name, least, most](const std::string& text) {
            int count = 0;
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
            if (error != std::errc() || end != text.data() + text.size() || count < least || count > most) {
                throw InputError(name.substr(0, name.find(' ') + 1) + text +
                                 ": expected a whole number from " + std::to_string(least) + " to " +
                                 std::to_string(most));
            }
            target = count;
        });
    }

    void add_verbosity(CLI::App& command) {
        const auto choose = [this](Verbosity verbosity) {
            return [this, verbosity] { session_.terminal.set_verbosity(verbosity); };
        };
        command.add_flag_callback("-q,--quiet", choose(Verbosity::quiet), "Show errors and warnings only")
            ->excludes(command.add_flag_callback("-v,--verbose", choose(Verbosity::verbose),
                                                 "Show more, such as where the time went"));
    }

    void add_scene_flags(CLI::App& command) {
        add_text(command, "scene", scene_.file, "The scene's JSON file")->required();
        add_text(command, "--frames N", scene_.frames, "Simulate frames 0 to N (default: time.frames)");
        add_repeatable(command, "--set PATH=VALUE", "Override a value of the scene",
                       append_to(scene_.assignments));
        add_text(command, "--every K|last", scene_.every, "Write frame 0, every Kth frame and the last");
        add_text(command, "--formats LIST", scene_.formats,
                 "The formats of frames: obj, csv, npy, png, vtu and vti, or none (default: obj,csv)");
        add_count(command, "--threads N", session_.threads, 1, most_threads,
                  "The number of threads for one run (default: the cores at hand)");
        command.add_flag("--json", session_.json, "Print a summary on stdout");
        add_verbosity(command);
    }

    void add_run_flags(CLI::App& command) {
        add_text(command, "-o,--out DIR", run_.out, "The folder to write")->required();
        add_scene_flags(command);
        command.add_flag("--resume", run_.resume, "Go on from what the folder holds");
        add_value(command, "--checkpoint-seconds S",
                  "The seconds of wall time between checkpoints (default: 30)",
                  [this](const std::string& text) {
                      run_.checkpoint_seconds = formats::exact_number(text).value_or(-1);
                      if (run_.checkpoint_seconds >= 0) return;
                      throw InputError("--checkpoint-seconds " + text + ": expected a number, at least 0");
                  });
    }

    void add_run() {
        add_run_flags(add_command("run", "Simulate a scene into a folder of frames", R"(
  sim scene.json --frames 200 --out out/a
  sim scene.json --out out/moon --set gravity.1=-1.62 --every 10 --formats csv
  sim scene.json --frames 400 --out out/a --resume)",
                                  [this] { return run_command(scene_, run_, session_); }));
    }

    void add_check() {
        add_scene_flags(add_command("check", "Validate a scene and describe it", R"(
  sim check scene.json
  sim check scene.json --set objects.bunny.density=500 --json)",
                                    [this] { return check_command(scene_, session_); }));
    }

    void add_diff() {
        CLI::App& command = add_command("diff", "Compare two runs, two sweeps or two files", R"(
  sim diff out/a out/b
  sim diff out/a out/b --atol 1e-6 --atol 'ball.v*=1e-3' --ignore '*.obj'
  sim diff baseline out/a --subset)",
                                        [this] { return diff_command(diff_a_, diff_b_, rules_, session_); });
        add_text(command, "A", diff_a_, "The baseline: a run, a sweep or a file")->required();
        add_text(command, "B", diff_b_, "The run, sweep or file that is compared with the baseline")
            ->required();
        add_tolerance_flags(command);
        command.add_flag("--subset", rules_.subset, "Compare only the files, columns and rows that A holds");
        add_count(command, "--threads N", session_.threads, 1, most_threads,
                  "The number of threads (default: the cores at hand)");
        command.add_flag("--json", session_.json, "Print the report as JSON");
        add_verbosity(command);
    }

    void add_tolerance_flags(CLI::App& command) {
        add_repeatable(command, "--atol [GLOB=]X",
                       "The absolute tolerance, for all numbers or for OBJECT.COLUMN",
                       [this](const std::string& text) { rules_.add_absolute(text); });
        add_repeatable(command, "--rtol [GLOB=]X",
                       "The relative tolerance, for all numbers or for OBJECT.COLUMN",
                       [this](const std::string& text) { rules_.add_relative(text); });
        add_repeatable(command, "--ignore GLOB", "Leave out an OBJECT.COLUMN, an object or a path",
                       [this](const std::string& text) { rules_.add_ignored(text); });
    }

    void add_test() {
        CLI::App& command = add_command("test", "Compare a folder of scenes with their baselines", R"(
  sim test suite --bless
  sim test suite --junit report.xml
  sim test suite 'cloth_*' --atol 1e-6 --out out/failed)",
                                        [this] {
                                            suite_.rules = rules_;
                                            return test_command(suite_, junit_, session_);
                                        });
        add_text(command, "dir", suite_.folder, "The folder of scenes, each NAME.json")->required();
        command.add_option("names", suite_.names, "The scenes to take, by name or glob (default: all)")
            ->type_name("");
        command.add_flag("--bless", suite_.blesses, "Accept the results, and write them to baselines/NAME");
        add_text(command, "--junit FILE", junit_, "Also write the report as JUnit XML");
        add_text(command, "-o,--out DIR", suite_.out, "Keep each run, as DIR/NAME");
        add_count(command, "--frames N", suite_.frames, 0, limits::most_frames,
                  "Simulate frames 0 to N of each scene (default: its time.frames)");
        add_count(command, "--rows N", suite_.rows, 1, limits::most_frames,
                  "The most rows that --bless keeps of each table (default: 256)");
        add_tolerance_flags(command);
        command.add_flag("--subset", rules_.subset, "Let a scene have objects that its baseline lacks");
        add_count(command, "--jobs N", suite_.jobs, 1, most_jobs, "The number of scenes side by side");
        add_count(command, "--threads N", session_.threads, 1, most_threads,
                  "The number of threads for one scene");
        command.add_flag("--json", session_.json, "Print the report as JSON");
        add_verbosity(command);
    }

    void add_converge() {
        CLI::App& command = add_command("converge", "Measure how much a result depends on the step", R"(
  sim converge scene.json
  sim converge scene.json --frames 60 --set time.steps_per_frame=4 --json)",
                                        [this] { return converge_command(scene_, run_, session_); });
        add_run_flags(command);
        command.get_option("--out")->required(false)->description("Also write the runs, as DIR/steps_N");
    }

    void add_sweep() {
        CLI::App& command = add_command("sweep", "Run a scene for many values, and tabulate the results", R"(
  sim sweep scene.json --vary objects.ball.restitution=lin:0:0.8:5 --vary seed=0..9 --out out/s
  sim sweep scene.json --vary objects.ball.friction=uniform:0:1 --samples 50 --out out/s
  sim sweep scene.json --table runs.csv --formats none --out out/s --resume
  sim sweep scene.json --vary seed=0..999 --out out/s --executor slurm --sbatch-arg=--time=30)",
                                        [this] {
                                            sweep_.scene = scene_;
                                            sweep_.run = run_;
                                            return sweep_command(sweep_, dry_run_, session_);
                                        });
        const auto add_axis = [this](batch::AxisFlag::Kind kind) {
            return [this, kind](const std::string& text) { sweep_.axes.push_back({kind, text}); };
        };
        add_repeatable(command, "--vary PATH=VALUES",
                       "Vary a value over a,b,c or [JSON] or 0..9 or lin:A:B:N or log:A:B:N, or draw it from "
                       "uniform:A:B or loguniform:A:B or normal:MEAN:DEVIATION",
                       add_axis(batch::AxisFlag::Kind::vary));
        add_repeatable(command, "--table FILE.csv",
                       "Vary values by a table, with a PATH for each column and a run for each row",
                       add_axis(batch::AxisFlag::Kind::table));
        add_count(command, "--samples N", sweep_.samples, 1, limits::most_runs,
                  "The number of points in the Latin hypercube of all distributions");
        add_run_flags(command);
        add_count(command, "--jobs N", sweep_.jobs, 1, most_jobs,
                  "The number of runs side by side, or of tasks in a Slurm array");
        add_value(command, "--shard I/N", "Do only the runs whose number is I modulo N",
                  [this](const std::string& text) { sweep_.shard = batch::parse_shard(text); });
        command.add_flag("--validated", sweep_.validates_own_runs_only,
                         "Check only the shard's own runs first");
        add_value(command, "--executor local|slurm", "Compute the runs on this machine or through Slurm",
                  [this](const std::string& text) {
                      if (text != "local" && text != "slurm")
                          throw InputError("--executor " + text + ": expected local or slurm");
                      sweep_.executor = text == "slurm" ? batch::Executor::slurm : batch::Executor::local;
                  });
        add_repeatable(command, "--sbatch-arg ARG", "Pass an argument on to sbatch",
                       append_to(sweep_.sbatch_arguments));
        command.add_flag("--dry-run", dry_run_,
                         "Validate, print the runs or the job script, and write nothing");
    }

    void add_folder_flags(CLI::App& command, const std::string& kinds) {
        add_text(command, "dir", folder_, "A run folder or a sweep folder")->required();
        add_text(command, "-o,--out FILE", out_file_, "The file to write: " + kinds)->required();
        add_count(command, "--threads N", session_.threads, 1, most_threads,
                  "The number of threads (default: the cores at hand)");
        add_verbosity(command);
    }

    void add_render() {
        CLI::App& command =
            add_command("render", "Draw a run or a sweep", R"(
  sim render out/a --out sheet.png
  sim render out/a --out still.png --at 120 --color speed --azimuth 90
  sim render out/crowd --out map.png --show density
  sim render out/a --out film.gif
  sim render out/a --out video/%04d.png
  sim render out/a --out page.html)",
                        [this] { return render_command(folder_, out_file_, render_, session_); });
        add_folder_flags(command, ".png, .gif or .html");
        for (const auto& [name, help, take] : render_flags(render_)) add_value(command, name, help, take);
        command.add_flag("--overlay", render_.overlay, "Put the frames of a sheet into one picture");
        command.add_flag("--particles", render_.particles,
                         "Draw a liquid's particles in place of its surface");
        add_repeatable(command, "--hide NAME", "Leave an object out", append_to(render_.hidden));
        command.add_flag_callback(
            "--no-labels", [this] { render_.labels = false; }, "Write nothing on pictures");
    }

    void add_export() {
        CLI::App& command = add_command(
            "export", "Convert a run for Blender, Houdini, Maya, ParaView, PedPy or numpy", R"(
  sim export out/a --out scene.glb
  sim export out/a --out scene.usda
  sim export out/a --out sheet.pc2 --object sheet
  sim export out/sweep --out all.npz)",
            [this] { return export_command(folder_, out_file_, exported_, exported_level_, session_); });
        add_folder_flags(command, ".glb, .usda, .pvd, .pc2, .bvh, .txt (PedPy), .csv or .npz");
        add_repeatable(command, "--object NAME", "Export only this object", append_to(exported_));
        add_value(command, "--level NAME", "Export only this level of a building, for PedPy",
                  [this](const std::string& name) { exported_level_ = name; });
    }

    void add_init() {
        CLI::App& command = add_command("init", "Write an example scene and its assets", R"(
  sim init
  sim init cloth my-scenes)",
                                        [this] { return init_command(example_, example_folder_, session_); });
        add_text(command, "example", example_, "The example's name; without one, the examples are listed");
        add_text(command, "dir", example_folder_, "The folder to write the example into (default: here)");
        add_verbosity(command);
    }

    void add_schema() {
        add_command("schema", "Print the JSON Schema of scenes", R"(
  sim schema > scene.schema.json)",
                    [this] { return schema_command(markdown_); })
            .add_flag("--markdown", markdown_, "Print the reference of every key, in Markdown");
    }

    void add_manual() {
        add_command("manual", "Print the man page", R"(
  sim manual | man -l -)",
                    [this] {
                        std::vector<CommandHelp> commands;
                        for (const CLI::App* command : std::as_const(app_).get_subcommands({}))
                            commands.push_back(help_of(*command));
                        print(man_page(help_of(app_), commands));
                        return exit_status::done;
                    });
    }

    Session& session_;
    CLI::App app_{"A headless batch simulator: a JSON scene in, a file for each frame out.", "sim"};
    std::map<std::string, std::function<int()>> actions_;

    batch::SceneFlags scene_;
    batch::RunOptions run_;
    batch::SweepOptions sweep_;
    bool dry_run_ = false;
    std::filesystem::path diff_a_, diff_b_;
    batch::DiffRules rules_;
    batch::SuiteOptions suite_;
    std::optional<std::filesystem::path> junit_;
    std::filesystem::path folder_, out_file_;
    render::RenderOptions render_;
    std::vector<std::string> exported_;
    std::optional<std::string> exported_level_;
    std::string example_;
    std::filesystem::path example_folder_ = ".";
    bool markdown_ = false;
};

}  // namespace
}  // namespace sim::app

int main(int argc, char** argv) {
    using namespace sim::app;
    std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file size is an error with a message
    Session session;
    const auto fail = [&](const std::string& message, int status) {
        session.terminal.error(message);
        return status;
    };
    try {
        choose_vector_path();
        return CommandLine(session).execute({argv + 1, argv + argc});
    } catch (const sim::InputError& error) {
        return fail(error.what(), exit_status::bad_input);
    } catch (const sim::OutputError& error) {
        return fail(error.what(), exit_status::cannot_write);
    } catch (const std::bad_alloc&) {
        return fail("out of memory", exit_status::internal_error);
    } catch (const std::exception& error) {
        return fail(std::string("internal error: ") + error.what(), exit_status::internal_error);
    }
}
