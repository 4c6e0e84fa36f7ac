#include "scene/inheritance.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <unordered_map>

#include "scene/keys/document.hpp"
#include "scene/settings.hpp"

namespace sim::scene {
namespace {

constexpr const char* extends_key = "extends";

int last_line_in(const JsonLines& lines) {
    int last = lines.line;
    for (const JsonLines& inner : lines.inside) last = std::max(last, last_line_in(inner));
    return last;
}

void shift_lines(JsonLines& lines, int by) {
    lines.line += by;
    for (JsonLines& inner : lines.inside) shift_lines(inner, by);
}

/// A value with its lines.
struct Placed {
    Json json;
    JsonLines lines;

    void add(const std::string& key, Placed member) {
        formats::add_member(json, key) = std::move(member.json);
        lines.inside.push_back(std::move(member.lines));
    }

    /// Leaves nothing of use behind.
    std::vector<std::pair<std::string, Placed>> take_members() {
        std::vector<std::pair<std::string, Placed>> members;
        for (auto& [key, value] : json.get_ref<Json::object_t&>())
            members.emplace_back(key, Placed{std::move(value), std::move(lines.inside[members.size()])});
        return members;
    }
};

Placed merged(Placed base, Placed child);

/// A null that finds nothing to remove stays, so that reading can name a misspelt key.
Placed merged_members(Placed base, Placed child) {
    Placed whole{Json::object(), {child.lines.line}};
    auto own = child.take_members();
    std::unordered_map<std::string_view, Placed*> unused;
    for (auto& [key, value] : own) unused[key] = &value;
    for (auto& [key, inherited] : base.take_members()) {
        const auto change = unused.extract(key);
        if (!change || (key == "type" && change.mapped()->json == inherited.json)) {
            whole.add(key, std::move(inherited));
        } else if (Placed& given = *change.mapped(); !given.json.is_null()) {
            if (key == "type" && given.json.is_string()) given.lines.inside = {inherited.lines};
            whole.add(key, merged(std::move(inherited), std::move(given)));
        }
    }
    for (auto& [key, value] : own) {
        if (unused.contains(key)) whole.add(key, std::move(value));
    }
    return whole;
}

Placed merged(Placed base, Placed child) {
    if (!child.json.is_object()) return child;
    if (base.json.is_string()) {  // the shorthand for a choice
        Placed choice{Json::object(), {base.lines.line}};
        choice.add("type", std::move(base));
        return merged_members(std::move(choice), std::move(child));
    }
    return base.json.is_object() ? merged_members(std::move(base), std::move(child)) : std::move(child);
}

Placed without_extends(Placed scene) {
    Placed rest{Json::object(), {scene.lines.line}};
    for (auto& [key, value] : scene.take_members()) {
        if (key != extends_key) rest.add(key, std::move(value));
    }
    return rest;
}

/// Reads the one key with the loader's own messages.
void read_top_key(const Source& source, std::string_view key, FunctionRef<void(const Node&)> read) {
    if (source.json->is_object() && !source.json->contains(key)) return;
    AssetStore no_assets;
    std::map<std::string, std::string> no_hashes;
    std::vector<std::string> no_notices;
    Document document(source, no_assets, no_hashes, no_notices);
    const Node node = document.root().find(key).value();
    if (!node.is_null()) read(node);
}

}  // namespace

std::optional<BaseName> base_named_by(const Source& source) {
    std::optional<BaseName> name;
    read_top_key(source, extends_key, [&](const Node& node) { name = {node.path(), node.line()}; });
    return name;
}

Source extended(Source base, const BaseName& name, Source child) {
    // The child's version would hide it, and the base's keys be read as what they do not mean.
    read_top_key(base, "version", [](const Node& node) {
        if (node.json() != SceneSettings().version)
            node.fail_expecting("version " + std::to_string(SceneSettings().version));
    });
    const int last_line =
        std::max(last_line_in(base.lines), base.bases.empty() ? 0 : base.bases.back().last_line);
    shift_lines(child.lines, last_line);
    child.bases = std::move(base.bases);
    child.bases.push_back({base.file, "", last_line});
    for (BaseFile& each : child.bases) each.folder = name.path.parent_path() / each.folder;
    Placed whole = merged(without_extends({*base.json, std::move(base.lines)}),
                          without_extends({*child.json, std::move(child.lines)}));
    child.json = std::make_shared<const Json>(std::move(whole.json));
    child.lines = std::move(whole.lines);
    return child;
}

}  // namespace sim::scene
