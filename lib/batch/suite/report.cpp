#include "batch/suite/report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>

#include "batch/folder/signatures.hpp"
#include "batch/report_text.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/json.hpp"
#include "formats/core/text.hpp"
#include "formats/exports/stamp.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"

namespace sim::batch {
namespace {

struct VerdictWords {
    const char *status, *label, *total;
    std::string_view junit_element;
};

/// In the order of the enum.
constexpr VerdictWords verdict_words[] = {{"passed", "ok", "passed", ""},
                                          {"blessed", "blessed", "blessed", ""},
                                          {"differs", "FAILED", "failed", "failure"},
                                          {"no_baseline", "FAILED", "failed", "failure"},
                                          {"error", "ERROR", "in error", "error"},
                                          {"cannot_write", "ERROR", "in error", "error"},
                                          {"stopped", "stopped", "stopped", "error"}};

const VerdictWords& words_for(const CaseResult& result) {
    return verdict_words[static_cast<int>(result.verdict)];
}

/// XML has no way to write most control characters, and an attribute loses line breaks that are not escaped.
std::string xml_text(std::string_view text, bool is_attribute) {
    std::string escaped;
    for (const char32_t code : formats::code_points(formats::escape_markup(text))) {
        const bool is_blank = code == '\t' || code == '\n' || code == '\r';
        if (is_blank && (is_attribute || code == '\r')) {
            escaped += "&#" + std::to_string(code) + ';';
        } else if ((code < ' ' && !is_blank) || code == 0xFFFE || code == 0xFFFF ||
                   !formats::append_utf8(escaped, code)) {
            escaped += "\uFFFD";
        }
    }
    return escaped;
}

std::string attribute(const std::string& name, const std::string& value) {
    return ' ' + name + "=\"" + xml_text(value, true) + '"';
}

std::string junit_case(const CaseResult& result, const std::string& suite) {
    const std::string element(words_for(result).junit_element);
    const std::string start = "    <testcase" + attribute("name", result.name) +
                              attribute("classname", suite) +
                              attribute("time", std::to_string(result.seconds));
    if (element.empty()) return start + "/>\n";
    return start + ">\n      <" + element + attribute("type", words_for(result).status) +
           attribute("message", result.message.substr(0, result.message.find('\n'))) + '>' +
           xml_text(result.message, false) + "</" + element + ">\n    </testcase>\n";
}

std::string junit_text(const SuiteResult& suite) {
    std::string cases;
    std::map<std::string_view, int> counts;
    double seconds = 0;
    for (const CaseResult& result : suite.cases) {
        cases += junit_case(result, suite.name);
        ++counts[words_for(result).junit_element];
        seconds += result.seconds;
    }
    const std::string totals =
        attribute("name", suite.name) + attribute("tests", std::to_string(suite.cases.size())) +
        attribute("failures", std::to_string(counts["failure"])) +
        attribute("errors", std::to_string(counts["error"])) + attribute("time", std::to_string(seconds));
    return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites" + totals + ">\n  <testsuite" + totals +
           ">\n" + cases + "  </testsuite>\n</testsuites>\n";
}

}  // namespace

std::string format_case(const CaseResult& result) {
    constexpr std::size_t label_width = 9;
    std::string text = padded(words_for(result).label, label_width) + result.name + '\n';
    if (result.is_sound() || result.verdict == CaseResult::Verdict::stopped) return text;
    std::istringstream message(result.message);
    for (std::string line; std::getline(message, line);)
        text += (line.empty() ? "" : std::string(label_width, ' ')) + line + '\n';
    return text;
}

std::string format_totals(const SuiteResult& suite) {
    std::vector<std::string> totals;
    for (const std::string_view total : {"passed", "blessed", "failed", "in error", "stopped"}) {
        const auto count = std::ranges::count_if(
            suite.cases, [&](const CaseResult& result) { return words_for(result).total == total; });
        if (count > 0) totals.push_back(std::to_string(count) + ' ' + std::string(total));
    }
    return counted(suite.cases.size(), "scene") + ": " + formats::listed(totals) + '\n';
}

std::string suite_as_json(const SuiteResult& suite) {
    formats::Json scenes = formats::Json::object();
    for (const CaseResult& result : suite.cases) {
        formats::Json& json = formats::add_member(scenes, result.name);
        json["status"] = words_for(result).status;
        if (!result.is_sound()) json["message"] = result.message;
        if (!result.diff_json.empty()) json["diff"] = formats::parse_json(result.diff_json, "");
    }
    return formats::format_json({{"passed", std::ranges::all_of(suite.cases, &CaseResult::is_sound)},
                                 {"scenes", scenes},
                                 {"baselines_without_scenes", suite.orphans}});
}

void require_room_for_junit(const std::filesystem::path& file) {
    if (!file.has_filename()) throw InputError("--junit " + file.string() + ": expected the name of a file");
    if (!is_taken(file) || is_blank(file)) return;
    if (is_plain_file(file) && formats::has_valid_stamp(formats::read_file(file), formats::StampSyntax::xml))
        return;
    throw InputError(file.string() +
                     ": is in the way, and is not as sim wrote it; move it, or name another --junit");
}

void write_junit(const std::filesystem::path& file, const SuiteResult& suite) {
    if (file.has_parent_path()) formats::make_folder(file.parent_path());
    auto output = formats::OutputFile::among_other_files(file);
    output.write(formats::with_stamp(junit_text(suite), formats::StampSyntax::xml));
    output.finish();
}

}  // namespace sim::batch
