#include "batch/diff/report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <tuple>

#include "batch/diff/causes_report.hpp"
#include "batch/report_text.hpp"
#include "formats/core/json.hpp"
#include "formats/core/number_text.hpp"

namespace sim::batch {
namespace {

using formats::Json;
using formats::number_text;

std::size_t total_of(const Findings& findings, std::size_t Quantity::*count) {
    std::size_t total = 0;
    for (const auto& [name, quantity] : findings.quantities) total += quantity.*count;
    return total;
}

Json pixel_at(const Place& place) {
    const auto index = static_cast<int>(place.id);
    return Json::array({index % place.image_width, index / place.image_width});
}

/// "ball.y, id 0, frame 17, in frames/ball/ball_000017.csv"
std::string place_text(const Place& place) {
    std::string text;
    if (!place.column.empty()) text += place.object + '.' + place.column + ", ";
    if (place.image_width > 0) {
        text += "pixel " + formats::format_compact_json(pixel_at(place)) + ", ";
    } else if (place.id >= 0) {
        text += (place.file.ends_with(".obj") ? "vertex " : "id ") + number_text(place.id) + ", ";
    }
    if (place.frame >= 0) text += "frame " + std::to_string(place.frame) + ", ";
    if (place.run >= 0) text += "run " + std::to_string(place.run) + ", ";
    return text + (text.empty() ? "" : "in ") + place.file;
}

std::string mismatch_text(const std::string& title, const Mismatch& mismatch) {
    return title + place_text(mismatch.place) + "\n    A has " + number_text(mismatch.a) + " and B has " +
           number_text(mismatch.b) + ": " + three_digits(mismatch.size()) + " apart, where " +
           three_digits(mismatch.allowed) + " is allowed\n";
}

std::string defects_text(const Findings& findings) {
    if (findings.defects.empty()) return "";
    std::string text = "\nWhatever the tolerance:\n";
    for (const auto& [place, what] : findings.defects)
        text += "    " + place_text(place) + ": " + what + '\n';
    const std::size_t others = findings.defect_count - findings.defects.size();
    return others == 0 ? text : text + "    and " + std::to_string(others) + " more\n";
}

std::string failed_runs_text(const Findings& findings) {
    if (findings.failed_runs.empty()) return "";
    std::string text = '\n' + counted(findings.failed_runs.size(), "run") +
                       (findings.failed_runs.size() > 1 ? " fail: " : " fails: ") +
                       format_run_numbers(findings.failed_runs) + '\n';
    for (const auto& [run, title] : findings.run_titles) {
        if (!title.empty()) text += "    run " + std::to_string(run) + ": " + shortened(title) + '\n';
    }
    return text;
}

std::string quantities_text(const Findings& findings) {
    constexpr std::size_t most_shown = 12, name_width = 34;
    std::multimap<double, std::string, std::greater<>> lines;
    for (const auto& [name, quantity] : findings.quantities) {
        if (quantity.mismatches == 0) continue;
        lines.emplace(quantity.largest, "    " + padded(name, name_width) +
                                            padded(three_digits(quantity.largest), 12) +
                                            std::to_string(quantity.mismatches) + " of " +
                                            std::to_string(quantity.compared) + " beyond the tolerance\n");
    }
    std::string text = "\nLargest difference by quantity:\n";
    std::size_t shown = 0;
    for (const auto& [largest, line] : lines) {
        if (shown++ < most_shown) text += line;
    }
    return shown > most_shown ? text + "    and " + std::to_string(shown - most_shown) + " more\n" : text;
}

/// Tells how a difference grows. It takes the largest among the quantities with the most frames, since
/// --every may leave some with few.
std::string growth_text(const Findings& findings) {
    const auto& [name, quantity] = *std::ranges::max_element(findings.quantities, {}, [](const auto& named) {
        const Quantity& each = named.second;
        return std::tuple(each.mismatches > 0, each.growth.spans().size(), each.largest);
    });
    const std::vector<Growth::Span> spans = quantity.growth.spans();
    if (spans.size() < 2) return "";
    std::string text = "\nLargest difference in " + name + " by frame:\n";
    for (const auto& [first, last, largest] : spans) {
        const std::string frames =
            std::to_string(first) + (last > first ? " to " + std::to_string(last) : "");
        text += "    " + padded(frames, 18) + three_digits(largest) + '\n';
    }
    return text;
}

std::string agreement_text(const Findings& findings, const std::string& extent) {
    const auto furthest = std::ranges::max_element(findings.quantities, {},
                                                   [](const auto& named) { return named.second.largest; });
    if (furthest == findings.quantities.end() || furthest->second.largest == 0)
        return "No difference: " + extent + ".\n";
    return "No difference beyond the tolerance: " + extent + ". The largest is " +
           three_digits(furthest->second.largest) + ", in " + furthest->first + ".\n";
}

Json place_as_json(const Place& place) {
    Json json = Json::object({{"file", place.file}});
    if (place.run >= 0) json["run"] = place.run;
    if (place.frame >= 0) json["frame"] = place.frame;
    if (!place.object.empty()) json["object"] = place.object;
    if (!place.column.empty()) json["column"] = place.column;
    if (place.id >= 0) json["id"] = place.id;
    if (place.image_width > 0) json["pixel"] = pixel_at(place);
    return json;
}

Json mismatch_as_json(const std::optional<Mismatch>& mismatch) {
    if (!mismatch) return {};
    Json json = place_as_json(mismatch->place);
    json["a"] = mismatch->a;
    json["b"] = mismatch->b;
    json["difference"] = mismatch->size();
    json["allowed"] = mismatch->allowed;
    return json;
}

Json quantity_as_json(const Quantity& quantity) {
    Json growth = Json::array();
    for (const auto& [first, last, largest] : quantity.growth.spans()) {
        growth.push_back(Json::object({{"first_frame", first}, {"last_frame", last}, {"largest", largest}}));
    }
    return Json::object({{"compared", quantity.compared},
                         {"mismatches", quantity.mismatches},
                         {"largest", quantity.largest},
                         {"growth", growth}});
}

}  // namespace

std::string format_run_numbers(const std::set<int>& runs) {
    constexpr int most_ranges = 20;
    std::string text;
    auto run = runs.begin();
    for (int range = 0; range < most_ranges && run != runs.end(); ++range) {
        const int first = *run;
        int last = first;
        while (++run != runs.end() && *run == last + 1) ++last;
        text += (range > 0 ? ", " : "") + std::to_string(first);
        if (last > first) text += (last > first + 1 ? " to " : ", ") + std::to_string(last);
    }
    return run == runs.end() ? text
                             : text + " and " + std::to_string(std::distance(run, runs.end())) + " more";
}

std::string format_findings(const Findings& findings) {
    const std::string extent =
        counted(total_of(findings, &Quantity::compared), "number") + " in " + counted(findings.files, "file");
    if (!findings.differ()) return agreement_text(findings, extent) + format_changes(findings.causes);
    std::string text = "A and B differ";
    if (const std::optional<Place>& first = findings.first_frame) {
        text += ", first at frame " + std::to_string(first->frame) + " of " + first->object;
        if (first->run >= 0) text += " in run " + std::to_string(first->run);
    }
    text += ".\n" + failed_runs_text(findings) + format_causes(findings.causes) + defects_text(findings);
    if (!findings.first || !findings.worst) return text;
    return text + "\nBeyond the tolerance: " + std::to_string(total_of(findings, &Quantity::mismatches)) +
           " of " + extent + ".\n" + mismatch_text("First: ", *findings.first) +
           mismatch_text("Worst: ", *findings.worst) + quantities_text(findings) + growth_text(findings);
}

std::string findings_as_json(const Findings& findings) {
    Json defects = Json::array(), quantities = Json::object();
    for (const auto& [place, what] : findings.defects) {
        Json defect = place_as_json(place);
        defect["what"] = what;
        defects.push_back(defect);
    }
    for (const auto& [name, quantity] : findings.quantities) {
        if (quantity.largest > 0) formats::add_member(quantities, name) = quantity_as_json(quantity);
    }
    Json report({{"differ", findings.differ()},
                 {"files", findings.files},
                 {"numbers", total_of(findings, &Quantity::compared)},
                 {"mismatches", total_of(findings, &Quantity::mismatches)},
                 {"first_frame", findings.first_frame ? Json(findings.first_frame->frame) : Json()},
                 {"first", mismatch_as_json(findings.first)},
                 {"worst", mismatch_as_json(findings.worst)},
                 {"defect_count", findings.defect_count},
                 {"defects", defects},
                 {"quantities", quantities},
                 {"failed_runs", findings.failed_runs}});
    add_causes(report, findings.causes);
    return formats::format_json(report);
}

}  // namespace sim::batch
