#include "batch/converge/report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "batch/report_text.hpp"
#include "batch/shell.hpp"
#include "formats/core/json.hpp"
#include "formats/core/text.hpp"

namespace sim::batch {
namespace {

using formats::Json;

/// In the order of the enum.
constexpr const char* trust_names[] = {"unchanged", "negligible",  "converges",
                                       "close",     "not_refined", "does_not_converge"};

std::string two_digits(double value) { return text_of(value, 2); }

std::string order_text(double order) { return text_of(std::round(10 * order) / 10 + 0.0, 3); }

std::string steps_text(const StudyRun& run) { return counted(run.steps_per_frame, "step") + " a frame"; }

Trust trust_in(const Study& study) {
    Trust worst = Trust::unchanged;
    for (const ObjectChanges& object : study.objects) worst = std::max(worst, object.trust);
    return worst;
}

std::string runs_text(const StudyRuns& runs, const Study& study) {
    std::string text = "Runs with " + std::to_string(runs[0].steps_per_frame) + ", " +
                       std::to_string(runs[1].steps_per_frame) + " and " + steps_text(runs[2]) +
                       ", at frame " + std::to_string(study.frame) + " (" + three_digits(study.time) +
                       " s).\n";
    const std::span<const std::string> kept = std::span(runs[2].settings).subspan(1);
    constexpr std::size_t most_shown = 5;
    if (!kept.empty()) text += "So that substeps shrink too, the finer runs keep those of the first:\n";
    for (const std::string& setting : kept.first(std::min(kept.size(), most_shown)))
        text += "    --set " + shell_word(setting) + '\n';
    if (kept.size() > most_shown) text += "    and " + std::to_string(kept.size() - most_shown) + " more\n";
    return text;
}

std::string table_line(const std::string& name, const std::array<std::string, 4>& cells) {
    constexpr std::size_t name_width = 36, cell_width = 12;
    std::string line = padded(name, name_width);
    for (const std::string& cell : cells) line += padded(cell, cell_width);
    return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
}

std::string quantities_table(const StudyRuns& runs, const Study& study) {
    const auto span = [&](std::size_t run) {
        return std::to_string(runs[run].steps_per_frame) + " to " +
               std::to_string(runs[run + 1].steps_per_frame);
    };
    std::string lines;
    std::size_t unchanged = 0;
    for (const ObjectChanges& object : study.objects) {
        for (const auto& [column, changes] : object.quantities) {
            if (!changes) continue;
            unchanged += changes->is_rounding ? 1 : 0;
            if (changes->is_rounding) continue;
            lines += table_line(object.name + '.' + column,
                                {three_digits(changes->sizes[0]), three_digits(changes->sizes[1]),
                                 changes->order ? order_text(*changes->order) : "-",
                                 changes->error ? two_digits(*changes->error) : "-"});
        }
    }
    if (lines.empty()) return "";
    return '\n' + table_line("Largest change of", {span(0), span(1), "order", "error"}) + lines +
           (unchanged > 0 ? "and " + std::to_string(unchanged) + " more by no more than rounding\n" : "");
}

std::string motion_text(const Motion& motion, int last_frame) {
    const Changes& changes = motion.changes;
    const auto amount = [&](double value) { return two_digits(value) + ' ' + motion.unit; };
    const std::string subject =
        motion.name + (motion.frame < last_frame ? " at frame " + std::to_string(motion.frame) : "");
    if (motion.trust == Trust::negligible)
        return subject + " changes by only " + amount(std::ranges::max(changes.sizes));
    if (changes.error) {
        return subject + " is off by about " + amount(*changes.error) +
               (changes.order ? ", at order " + order_text(*changes.order) : "");
    }
    const std::string sizes =
        "changes by " + amount(changes.sizes[0]) + " and then " + amount(changes.sizes[1]);
    if (motion.trust == Trust::close) return subject + ' ' + sizes + ": no order, but under 1% of its motion";
    return subject + " DOES NOT CONVERGE: it " + sizes +
           (motion.agrees_until
                ? "; within 1% of its motion up to frame " + std::to_string(*motion.agrees_until)
                : "");
}

std::vector<std::string> verdict_lines(const ObjectChanges& object, int last_frame) {
    if (object.trust == Trust::not_refined) return {"NOT MEASURED: " + object.caveat};
    std::vector<std::string> lines;
    for (const Motion& motion : object.motions) {
        if (motion.trust != Trust::unchanged) lines.push_back(motion_text(motion, last_frame));
    }
    if (object.unmatched_rows > 0)
        lines.push_back("left out: " + counted(object.unmatched_rows, "row") + " that only some runs have");
    if (!object.caveat.empty()) lines.push_back(object.caveat);
    return lines;
}

std::string verdicts_text(const Study& study) {
    constexpr const char* conclusions[] = {
        "No position or rotation depends on the step.",
        "Positions and rotations change by less than a millionth of a metre or a radian.",
        "The scene converges. The errors are estimates for its own steps.",
        "Some changes do not shrink, but those are small. Expect errors of the sizes above.",
        "Finer steps do not refine every solver here, so the error is not known.",
        "The scene does not converge: it is chaotic, or its steps are too long. Trust early frames only."};
    std::size_t width = 0;
    for (const ObjectChanges& object : study.objects) {
        if (object.trust != Trust::unchanged) width = std::max(width, object.name.size() + 2);
    }
    std::string text = "\n";
    std::vector<std::string> unchanged;
    for (const ObjectChanges& object : study.objects) {
        if (object.trust == Trust::unchanged && !object.motions.empty()) unchanged.push_back(object.name);
        std::string title = object.name;
        for (const std::string& line : verdict_lines(object, study.frame))
            text += padded(std::exchange(title, ""), width) + line + '\n';
    }
    if (!unchanged.empty())
        text += "The same in all runs, to rounding: " + shortened(formats::listed(unchanged)) + '\n';
    return text + (text.size() > 1 ? "\n" : "") + conclusions[static_cast<int>(trust_in(study))] + '\n';
}

std::string divergences_text(const StudyRuns& runs, const Study& study) {
    std::string text;
    for (std::size_t run = 0; run < study_run_count; ++run) {
        const std::string& cause = study.divergences[run];
        text += "With " + steps_text(runs[run]) + (cause.empty() ? ", the run is complete." : ", " + cause) +
                '\n';
    }
    return text + "Nothing is compared, because a run has diverged.\n";
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

Json changes_as_json(const std::optional<Changes>& changes) {
    return Json::object({{"changes", changes ? Json(changes->sizes) : Json::array({nullptr, nullptr})},
                         {"order", or_null(changes ? changes->order : std::nullopt)},
                         {"error", or_null(changes ? changes->error : std::nullopt)}});
}

Json verdict_as_json(const ObjectChanges& object) {
    Json json = Json::object({{"verdict", trust_names[static_cast<int>(object.trust)]}});
    for (const Motion& motion : object.motions) {
        Json& entry = json[motion.name] = changes_as_json(motion.changes);
        entry["frame"] = motion.frame;
        entry["agrees_until"] = or_null(motion.agrees_until);
    }
    json["unmatched_rows"] = object.unmatched_rows;
    if (!object.caveat.empty()) json["caveat"] = object.caveat;
    return json;
}

}  // namespace

std::string format_study(const StudyRuns& runs, const Study& study) {
    if (study.has_diverged()) return divergences_text(runs, study);
    return runs_text(runs, study) + quantities_table(runs, study) + verdicts_text(study);
}

std::string study_as_json(const StudyRuns& runs, const Study& study) {
    Json of_runs = Json::array(), objects = Json::object(), quantities = Json::object();
    for (std::size_t run = 0; run < study_run_count; ++run) {
        const std::string& cause = study.divergences[run];
        of_runs.push_back(Json::object({{"steps_per_frame", runs[run].steps_per_frame},
                                        {"set", runs[run].settings},
                                        {"status", cause.empty() ? "complete" : "diverged"}}));
        if (!cause.empty()) of_runs.back()["cause"] = cause;
    }
    for (const ObjectChanges& object : study.objects) {
        formats::add_member(objects, object.name) = verdict_as_json(object);
        for (const auto& [column, changes] : object.quantities)
            formats::add_member(quantities, object.name + '.' + column) = changes_as_json(changes);
    }
    return formats::format_json(
        {{"verdict", study.has_diverged() ? "diverged" : trust_names[static_cast<int>(trust_in(study))]},
         {"frame", study.frame},
         {"runs", of_runs},
         {"objects", objects},
         {"quantities", quantities}});
}

}  // namespace sim::batch
