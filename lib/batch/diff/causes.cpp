#include "batch/diff/causes.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <unordered_map>

#include "batch/folder/run_identity.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/json.hpp"
#include "formats/file.hpp"
#include "formats/run/run_folder.hpp"

namespace sim::batch {
namespace {

using formats::Json;

/// Null unless the file holds an object.
Json object_in_file(const std::filesystem::path& path) {
    try {
        Json json = formats::parse_json(formats::read_file(path), "");
        return json.is_object() ? json : Json();
    } catch (const InputError&) {
        return {};
    }
}

std::string version_in(const Json& manifest) {
    const Json* version = formats::find_member(manifest, "sim_version");
    return version != nullptr && version->is_string() ? version->get<std::string>() : "";
}

/// None unless both are known, and differ.
std::optional<LastFrames> last_frames_in(const Json& manifest_a, const Json& manifest_b) {
    const Json *a = formats::find_member(manifest_a, "frames"),
               *b = formats::find_member(manifest_b, "frames");
    const auto is_frame = [](const Json* value) {
        return value != nullptr && value->is_number_integer() && *value >= 0;
    };
    if (!is_frame(a) || !is_frame(b) || *a == *b) return std::nullopt;
    return LastFrames{a->get<int>(), b->get<int>()};
}

/// Walks two resolved scenes, and lists the smallest values that differ.
class ChangeSearch {
public:
    explicit ChangeSearch(bool spans_versions) : spans_versions_(spans_versions) {}

    void compare(const std::string& path, const Json& a, const Json& b) {
        if (a.is_object() && b.is_object()) return compare_members(path, a, b);
        if (a.is_array() && b.is_array() && a.size() == b.size()) return compare_items(path, a, b);
        if (a != b) add(path, &a, &b);
    }

    std::vector<ChangedSetting> found;

private:
    void add(const std::string& path, const Json* a, const Json* b) {
        const auto text = [](const Json* value) {
            return value != nullptr ? std::optional(formats::format_compact_json(*value)) : std::nullopt;
        };
        found.push_back({path, text(a), text(b)});
    }

    void compare_members(const std::string& path, const Json& a, const Json& b) {
        // A resolved scene has every key. So unless the keys are names, one that a side lacks belongs to
        // another type or version, and is no change of its own.
        const bool has_names = is_list_of_names(a) && is_list_of_names(b);
        const bool names_absences =
            has_names || (!spans_versions_ && a.value("type", Json()) == b.value("type", Json()));
        const std::string prefix = path.empty() ? "" : path + '.';
        std::unordered_map<std::string_view, const Json*> unmatched;
        for (const auto& [key, value] : b.get_ref<const Json::object_t&>()) unmatched[key] = &value;
        for (const auto& [key, value] : a.get_ref<const Json::object_t&>()) {
            if (const auto match = unmatched.extract(key)) {
                compare(prefix + key, value, *match.mapped());
            } else if (names_absences) {
                add(prefix + key, &value, nullptr);
            }
        }
        for (const auto& [key, value] : b.get_ref<const Json::object_t&>()) {
            if (names_absences && unmatched.contains(key)) add(prefix + key, nullptr, &value);
        }
    }

    /// A vector is one setting, and a long list must not crowd out the others.
    void compare_items(const std::string& path, const Json& a, const Json& b) {
        constexpr std::size_t longest_vector = 4, most_of_a_list = 3;
        const std::size_t first = found.size();
        for (std::size_t index = 0; index < a.size(); ++index)
            compare(path + '.' + std::to_string(index), a[index], b[index]);
        const std::span<const ChangedSetting> changes = std::span(found).subspan(first);
        if (changes.size() > 1 && a.size() <= longest_vector && a.front().is_number()) {
            found.resize(first);
            add(path, &a, &b);
        } else if (changes.size() > most_of_a_list) {
            std::size_t count = 0;
            for (const ChangedSetting& change : changes) count += 1 + change.more_in_list;
            found.resize(first + 1);
            found.back().list = path;
            found.back().more_in_list = count - 1;
        }
    }

    bool spans_versions_;
};

void add_changed_assets(const Json& manifest_a, const Json& manifest_b,
                        std::map<std::string, AssetChange>& changes) {
    const Json *a = formats::find_member(manifest_a, "assets"),
               *b = formats::find_member(manifest_b, "assets");
    if (a == nullptr || b == nullptr || !a->is_object() || !b->is_object()) return;
    auto unmatched = b->get<std::map<std::string, Json>>();
    for (const auto& [name, hash] : a->get_ref<const Json::object_t&>()) {
        const auto match = unmatched.extract(name);
        if (!match || match.mapped() != hash)
            changes.emplace(name, match ? AssetChange::content : AssetChange::only_in_a);
    }
    for (const auto& [name, hash] : unmatched) changes.emplace(name, AssetChange::only_in_b);
}

}  // namespace

void Causes::add_runs(const std::filesystem::path& a, const std::filesystem::path& b) {
    const formats::RunFolder run_a(a), run_b(b);
    ++runs;
    const Json manifest_a = object_in_file(run_a.manifest_file()),
               manifest_b = object_in_file(run_b.manifest_file());
    const std::string of_a = version_in(manifest_a), of_b = version_in(manifest_b);
    if (of_a != of_b && !of_a.empty() && !of_b.empty()) std::tie(version_a, version_b) = std::tie(of_a, of_b);
    add_changed_assets(manifest_a, manifest_b, assets);
    if (!last_frames) last_frames = last_frames_in(manifest_a, manifest_b);

    const Json scene_a = object_in_file(run_a.resolved_file()),
               scene_b = object_in_file(run_b.resolved_file());
    if (scene_a.is_null()) unread_scenes.insert('A');
    if (scene_b.is_null()) unread_scenes.insert('B');
    if (scene_a.is_null() || scene_b.is_null()) return;
    ChangeSearch search(of_a != of_b);
    search.compare("", scene_a, scene_b);
    for (ChangedSetting& setting : search.found) {
        const auto [known, is_new] = index_of_setting_.emplace(setting.path, settings.size());
        is_new ? settings.push_back(std::move(setting)) : void(++settings[known->second].runs);
    }
}

}  // namespace sim::batch
