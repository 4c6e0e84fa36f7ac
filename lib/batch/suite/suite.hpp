// `sim test`: each scene of a folder against its baseline.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "batch/diff/rules.hpp"
#include "batch/monitor.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::batch {

struct SuiteOptions {
    std::filesystem::path folder;
    std::vector<std::string> names;  ///< globs of the scenes to take; none for all
    bool blesses = false;
    DiffRules rules;
    std::optional<int> frames;                 ///< in place of each scene's own
    std::optional<int> rows;                   ///< the most that a baseline keeps of a table
    std::optional<std::filesystem::path> out;  ///< keeps the runs, each under its name
    std::optional<int> jobs, threads;
};

struct CaseResult {
    enum class Verdict { passed, blessed, differs, no_baseline, error, cannot_write, stopped };

    std::string name;
    Verdict verdict = Verdict::stopped;
    std::string message = "the suite was stopped";  ///< its first line stands alone
    std::string diff_json;                          ///< empty unless a run was compared
    double seconds = 0;

    bool is_sound() const { return verdict == Verdict::passed || verdict == Verdict::blessed; }
};

struct SuiteResult {
    std::string name;
    std::vector<CaseResult> cases;     ///< in the order of their names
    std::vector<std::string> orphans;  ///< the baselines that have no scene
};

/// Runs the scenes in processes of their own, so this one must have no other threads. Calls `on_case` in the
/// order of the names, as soon as that allows. Throws InputError before any scene has run.
SuiteResult run_suite(SuiteOptions options, Monitor& monitor, FunctionRef<void(const CaseResult&)> on_case);

}  // namespace sim::batch
