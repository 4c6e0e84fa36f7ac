#include "batch/folder/run_identity.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "formats/core/hash.hpp"
#include "scene/keys/document.hpp"
#include "sim/version.hpp"

namespace sim::batch {
namespace {

using formats::find_member;
using formats::format_compact_json;
using formats::Json;

Json without_frame_count(Json resolved) {
    if (resolved.contains("time") && resolved["time"].is_object()) resolved["time"]["frames"] = nullptr;
    return resolved;
}

/// One value of a scene, in both resolved scenes and as the user gives it.
struct Setting {
    std::string path;
    const Json *before, *now, *given;  ///< each null where the key is absent
    bool is_tuning = false;            ///< within a solver, and not its type

    Setting member(const std::string& key) const {
        return {path.empty() ? key : path + '.' + key, find_member(*before, key), find_member(*now, key),
                given_at(key), key != "type" && (is_tuning || path.ends_with("solver"))};
    }

    Setting item(std::size_t index) const {
        const bool is_given = given != nullptr && given->is_array() && index < given->size();
        return {path + '.' + std::to_string(index), &(*before)[index], &(*now)[index],
                is_given ? &(*given)[index] : given, is_tuning};
    }

    /// A bare string is short for {"type": string}.
    const Json* given_at(const std::string& key) const {
        if (given == nullptr) return nullptr;
        return given->is_string() && key == "type" ? given : find_member(*given, key);
    }
};

class SceneComparison {
public:
    explicit SceneComparison(bool spans_versions) : spans_versions_(spans_versions) {}

    std::string change_in(const Setting& setting) const {
        const auto& [path, before, now, given, is_tuning] = setting;
        if (*before == *now) return "";
        if (before->is_object() && now->is_object()) return change_in_members(setting);
        if (spans_versions_) {
            if (given == nullptr && (is_tuning || before->is_null() || now->is_null())) return "";
            if (before->is_array() && now->is_array() && before->size() == now->size()) {
                return change_in_items(setting);
            }
        }
        constexpr std::size_t longest_shown = 120;
        const std::string values =
            " was " + format_compact_json(*before) + " and is " + format_compact_json(*now);
        return path + (values.size() <= longest_shown ? values : " has changed");
    }

private:
    std::string change_in_items(const Setting& setting) const {
        for (std::size_t index = 0; index < setting.now->size(); ++index) {
            if (std::string change = change_in(setting.item(index)); !change.empty()) return change;
        }
        return "";
    }

    std::string change_in_members(const Setting& setting) const {
        for (const auto& [key, value] : setting.now->get_ref<const Json::object_t&>()) {
            const Setting member = setting.member(key);
            if (member.before == nullptr) {
                if (!spans_versions_ || member.given != nullptr) return member.path + " is new";
            } else if (std::string change = change_in(member); !change.empty()) {
                return change;
            }
        }
        if (spans_versions_ && !is_list_of_names(*setting.before)) return "";
        for (const auto& [key, value] : setting.before->get_ref<const Json::object_t&>()) {
            if (!setting.now->contains(key)) return setting.member(key).path + " is gone";
        }
        return "";
    }

    bool spans_versions_;
};

std::string change_between(const Json& before, const std::string& now, const Json* given) {
    const Json old_scene = without_frame_count(before),
               new_scene = without_frame_count(formats::parse_json(now, ""));
    return SceneComparison(given != nullptr).change_in({"", &old_scene, &new_scene, given});
}

}  // namespace

RunIdentity identify(scene::World& world) {
    const scene::TimeSettings& time = world.settings().time;
    RunIdentity run{.resolved_text = world.resolved(), .frames = time.frames};
    run.manifest = {.sim_version = version(),
                    .fps = time.fps ? *time.fps : 1 / *time.frame_time,
                    .scene_hash = hash_of_scene(run.resolved_text),
                    .assets = world.assets()};
    for (const scene::NamedObject& named : world.objects()) {
        run.manifest.objects.push_back({named.name, named.type, named.object->presentation()});
        run.schedules.try_emplace(named.name, *named.object, world.settings().output);
        for (const formats::ReportName& name : named.object->report_names())
            run.reports.emplace(named.name, name);
    }
    for (const std::filesystem::path& path : world.inputs()) run.inputs.add(path);
    return run;
}

std::string hash_of_scene(std::string_view resolved_text) {
    constexpr std::string_view key = "\"frames\": ";  // `time` comes before any other object that has one
    std::string text = formats::on_one_line(resolved_text);
    if (const std::size_t at = text.find(key); at != text.npos)
        text.replace(at, text.find_first_of(",}", at) - at, std::string(key) + "null");
    return formats::hash_of(text);
}

bool is_list_of_names(const Json& value) {
    return std::all_of(value.begin(), value.end(), [](const Json& member) { return member.is_object(); });
}

std::string first_change(const Json& before, const std::string& now) {
    return change_between(before, now, nullptr);
}

std::string first_change_across_versions(const Json& before, const std::string& now,
                                         const scene::Source& source) {
    const Json given = scene::with_overrides(source);
    return change_between(before, now, &given);
}

}  // namespace sim::batch
