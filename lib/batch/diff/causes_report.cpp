#include "batch/diff/causes_report.hpp"

#include <nlohmann/json.hpp>

#include "batch/report_text.hpp"

namespace sim::batch {
namespace {

using formats::Json;

constexpr std::size_t most_causes_in_text = 12, most_causes_in_json = 100;

std::string listing(const std::string& title, const std::vector<std::string>& lines) {
    if (lines.empty()) return "";
    std::string text = '\n' + title + ":\n";
    for (std::size_t index = 0; index < std::min(lines.size(), most_causes_in_text); ++index)
        text += "    " + lines[index] + '\n';
    if (lines.size() <= most_causes_in_text) return text;
    return text + "    and " + std::to_string(lines.size() - most_causes_in_text) + " more\n";
}

std::string setting_line(const ChangedSetting& setting, std::size_t runs) {
    const auto& [path, a, b, list, more_in_list, changed_runs] = setting;
    std::string line = path + ": ";
    line += a && b ? "A has " + shortened(*a) + " and B has " + shortened(*b) : a ? "only in A" : "only in B";
    if (more_in_list > 0) line += "; and " + std::to_string(more_in_list) + " more in " + list;
    if (runs <= 1) return line;
    return line + (changed_runs > 1 ? ", in the first of " : ", in ") + counted(changed_runs, "run");
}

std::string last_frames_text(const Causes& causes) {
    if (!causes.last_frames) return "";
    return "\nA ends at frame " + std::to_string(causes.last_frames->a) + " and B at " +
           std::to_string(causes.last_frames->b) +
           (causes.runs > 1 ? ", in the first run whose length differs.\n" : ".\n");
}

}  // namespace

std::string format_changes(const Causes& causes) {
    constexpr const char* changes[] = {": has other content", ": only in A", ": only in B"};
    std::vector<std::string> settings, assets;
    settings.reserve(causes.settings.size());
    assets.reserve(causes.assets.size());
    for (const ChangedSetting& setting : causes.settings)
        settings.push_back(setting_line(setting, causes.runs));
    for (const auto& [name, change] : causes.assets)
        assets.push_back(name + changes[static_cast<int>(change)]);
    return listing("Settings that differ", settings) + listing("Assets that differ", assets);
}

std::string format_causes(const Causes& causes) {
    std::string text = format_changes(causes);
    if (!causes.version_a.empty()) {
        text += "\nA is of sim " + causes.version_a + " and B of sim " + causes.version_b +
                ". Solvers and defaults may have changed; keys that one version lacks are not compared.\n";
    }
    for (const char side : causes.unread_scenes)
        text += std::string("\nThe settings are not compared: ") + side + " has no resolved.json to read.\n";
    if (text.empty() && causes.runs > 0) text = "\nNo setting, asset or version differs.\n";
    return last_frames_text(causes) + text;
}

void add_causes(Json& report, const Causes& causes) {
    constexpr const char* changes[] = {"content", "only_in_a", "only_in_b"};
    constexpr std::size_t longest_value = 1000;
    Json settings = Json::array(), assets = Json::array();
    std::size_t setting_count = 0;
    for (const ChangedSetting& setting : causes.settings) {
        setting_count += 1 + setting.more_in_list;
        if (settings.size() == most_causes_in_json) continue;
        Json& json = settings.emplace_back(Json::object({{"path", setting.path}}));
        for (const auto& [key, value] : {std::pair{"a", &setting.a}, std::pair{"b", &setting.b}}) {
            if (const std::optional<std::string>& text = *value)
                json[key] =
                    text->size() > longest_value ? Json(shortened(*text)) : formats::parse_json(*text, "");
        }
        if (setting.more_in_list > 0) json.update({{"list", setting.list}, {"more", setting.more_in_list}});
        if (causes.runs > 1) json["runs"] = setting.runs;
    }
    for (const auto& [name, change] : causes.assets) {
        if (assets.size() < most_causes_in_json)
            assets.push_back(Json::object({{"name", name}, {"change", changes[static_cast<int>(change)]}}));
    }
    report["setting_count"] = setting_count;
    report["settings"] = settings;
    report["asset_count"] = causes.assets.size();
    report["assets"] = assets;
    const std::optional<LastFrames>& ends = causes.last_frames;
    report["last_frames"] = ends ? Json::object({{"a", ends->a}, {"b", ends->b}}) : Json();
    report["versions"] =
        causes.version_a.empty() ? Json() : Json::object({{"a", causes.version_a}, {"b", causes.version_b}});
}

}  // namespace sim::batch
