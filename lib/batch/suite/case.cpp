#include "batch/suite/case.hpp"

#include <nlohmann/json.hpp>

#include "batch/diff/report.hpp"
#include "batch/run/run.hpp"
#include "batch/scene_flags.hpp"
#include "batch/stopwatch.hpp"
#include "batch/suite/baseline.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/json.hpp"
#include "formats/file.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::batch {
namespace {

using CaseVerdict = CaseResult::Verdict;

/// A scene's notices are for whoever writes it, and would drown the report of a suite.
struct WarningList : Monitor {
    void warning(const std::string& text) override { warnings.push_back(text); }

    std::vector<std::string> warnings;
};

class SceneTest {
public:
    SceneTest(const SuiteScene& scene, const std::filesystem::path& out, const SuiteOptions& options,
              int threads)
        : scene_(scene), options_(options), threads_(threads), run_(out), baseline_(scene.baseline) {}

    SceneReport report() && {
        const Stopwatch since_start;
        try {
            with_threads(threads_, [&] { judge(); });
        } catch (const OutputError& error) {
            conclude(CaseVerdict::cannot_write, error.what());
        } catch (const std::bad_alloc&) {
            conclude(CaseVerdict::error, "out of memory");
        } catch (const std::exception& error) {
            conclude(CaseVerdict::error, error.what());
        }
        report_.result.name = scene_.name;
        report_.result.seconds = since_start.seconds();
        report_.warnings = std::move(monitor_.warnings);
        return std::move(report_);
    }

private:
    void conclude(CaseVerdict verdict, std::string message) {
        report_.result.verdict = verdict;
        report_.result.message = std::move(message);
    }

    /// The scene's own `output` is set aside, so that it has no bearing on the baseline.
    scene::Source read_scene() const {
        SceneFlags flags{.file = scene_.file, .every = "last", .formats = "obj,csv"};
        if (options_.frames) flags.frames = std::to_string(*options_.frames);
        scene::Source source = flags.source();
        if (!source.json->contains("objects")) {
            throw InputError(scene_.file.string() +
                             ": has no objects; JSON that is no scene to test belongs in a subfolder");
        }
        return source;
    }

    void judge() {
        const scene::Source source = read_scene();
        scene::Assets assets;
        if (!options_.blesses && !formats::is_present(baseline_.manifest_file())) {
            const scene::World checked(source, assets);  // a mistake in the scene is the better thing to tell
            return conclude(CaseVerdict::no_baseline,
                            "there is no baseline in " + baseline_.root().string() + "; --bless writes it");
        }
        const formats::Manifest manifest =
            run(source, assets, {.out = run_.root(), .threads = threads_}, monitor_).manifest;
        if (manifest.status == formats::RunStatus::diverged)
            return conclude(CaseVerdict::error, manifest.cause);
        if (manifest.status != formats::RunStatus::complete) return;
        if (!options_.blesses) return compare();
        const bool has_changed =
            bless(run_, baseline_, options_.rows.value_or(default_baseline_rows), monitor_);
        conclude(has_changed ? CaseVerdict::blessed : CaseVerdict::passed, "");
    }

    void compare() {
        const Findings findings = compare_with_baseline(baseline_, run_, options_.rules);
        report_.used_patterns = findings.used_patterns;
        report_.result.diff_json = findings_as_json(findings);
        conclude(findings.differ() ? CaseVerdict::differs : CaseVerdict::passed, format_findings(findings));
    }

    const SuiteScene& scene_;
    const SuiteOptions& options_;
    int threads_;
    formats::RunFolder run_, baseline_;
    WarningList monitor_;
    SceneReport report_;
};

}  // namespace

SceneReport test_scene(const SuiteScene& scene, const std::filesystem::path& out, const SuiteOptions& options,
                       int threads) {
    return SceneTest(scene, out, options, threads).report();
}

// MessagePack, since JSON text cannot hold a name that is not UTF-8.

std::string packed(const SceneReport& report) {
    const auto& [name, verdict, message, diff_json, seconds] = report.result;
    std::string bytes;
    formats::Json::to_msgpack(formats::Json::array({name, verdict, message, diff_json, seconds,
                                                    report.warnings, report.used_patterns}),
                              bytes);
    return bytes;
}

SceneReport unpacked(const std::string& bytes) {
    const formats::Json fields = formats::Json::from_msgpack(bytes);
    return {{fields[0], fields[1], fields[2], fields[3], fields[4]}, fields[5], fields[6]};
}

}  // namespace sim::batch
