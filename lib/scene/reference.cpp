#include "scene/reference.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "scene/loader.hpp"

namespace sim::scene {
namespace {

using formats::find_member;
using Member = Json::object_t::value_type;

/// The forms with keys of their own that a schema holds, through lists, maps and alternatives.
void collect_records(const Json& schema, std::vector<const Json*>& records) {
    if (schema.contains("properties")) return records.push_back(&schema);
    for (const std::string_view key : {"items", "additionalProperties"}) {
        if (const Json* inner = find_member(schema, key)) collect_records(*inner, records);
    }
    if (const Json* forms = find_member(schema, "anyOf")) {
        for (const Json& form : *forms) collect_records(form, records);
    }
}

std::vector<const Json*> records_in(const Json& schema) {
    std::vector<const Json*> records;
    collect_records(schema, records);
    std::erase_if(records, [](const Json* record) { return record->value("title", "") == "track"; });
    return records;
}

bool is_option(const Json& record) { return record["properties"].contains("type"); }

std::string default_cell(const Json& property) {
    const Json* value = find_member(property, "default");
    if (value == nullptr) return "required";
    if (value->is_null() || value->contains("quaternion")) return "none";
    if (const Json* type = find_member(*value, "type")) value = type;
    return value->is_object() ? "" : "`" + formats::format_compact_json(*value) + "`";
}

class ReferencePage {
public:
    explicit ReferencePage(std::string introduction) : text_(std::move(introduction)) {}
    const std::string& text() const { return text_; }

    void add_section(const std::string& heading, const Json& schema) {
        text_ += "\n## " + heading + "\n\n";
        if (schema.contains("description")) text_ += schema.value("description", "") + "\n\n";
        text_ += "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
        if (schema.contains("properties")) return add_keys("", schema);
        add_nested("", schema);
    }

private:
    void add_row(const std::string& key, const std::string& value, const std::string& fallback,
                 const std::string& help) {
        text_ += "| " + key;
        for (const std::string& cell : {value, fallback, help}) {
            text_ += " | ";
            for (const char letter : cell)
                text_ += letter == '|' ? std::string("\\|") : std::string(1, letter);
        }
        text_ += " |\n";
    }

    void add_keys(const std::string& prefix, const Json& record, FunctionRef<bool(const Member&)> wanted) {
        for (const Member& member : record["properties"].get_ref<const Json::object_t&>()) {
            if (member.first == "type" || !wanted(member)) continue;
            const Json& property = member.second;
            add_row("`" + prefix + member.first + "`", property.value("title", ""), default_cell(property),
                    property.value("description", ""));
            if (member.first != "objects") add_nested(prefix + member.first + ".", property);
        }
    }

    void add_keys(const std::string& prefix, const Json& record) {
        add_keys(prefix, record, [](const Member&) { return true; });
    }

    /// Keys that all options of a choice have alike are listed once, first.
    void add_nested(const std::string& prefix, const Json& schema) {
        const std::vector<const Json*> records = records_in(schema);
        const auto is_common = [&](const Member& member) {
            return records.size() > 1 && std::ranges::all_of(records, [&](const Json* record) {
                       const Json* property = find_member(record->at("properties"), member.first);
                       return property != nullptr && *property == member.second;
                   });
        };
        if (!records.empty()) add_keys(prefix, *records.front(), is_common);
        for (const Json* record : records) {
            if (is_option(*record)) {
                // A form that is no option of a choice has its name and its help on its key `type`.
                const Json& label =
                    record->contains("description") ? *record : (*record)["properties"]["type"];
                add_row("`" + prefix + "type`", "**" + label.value("title", "") + "**", "",
                        label.value("description", ""));
            }
            add_keys(prefix, *record, [&](const Member& member) { return !is_common(member); });
        }
    }

    std::string text_;
};

Json scene_schema() {
    Json keys, definitions = Json::object();
    describe_scene(Schema(keys, definitions));
    Json scene = {{"$schema", "https://json-schema.org/draft/2020-12/schema"}};
    scene.update(keys);
    scene["title"] = "A scene for sim";
    // VS Code's JSON language service looks for these at the root; other validators ignore them.
    scene["allowComments"] = true;
    scene["allowTrailingCommas"] = true;
    scene["$defs"] = std::move(definitions);
    return scene;
}

}  // namespace

std::string schema() {
    Json scene = scene_schema();
    // A scene that extends another may leave out any part of its objects, but is offered their keys.
    Json& objects = scene["properties"]["objects"];
    objects = {{"anyOf", Json::array({objects, {{"type", "object"}}})}};
    scene.erase("required");
    scene["if"] = {{"required", Json::array({"extends"})}};
    scene["else"] = {{"required", Json::array({"objects"})},
                     {"properties", {{"objects", {{"$ref", "#/properties/objects/anyOf/0"}}}}}};
    return formats::format_json(scene);
}

std::string reference_page() {
    const Json scene = scene_schema();
    ReferencePage page(
        "# Scene reference\n\n"
        "Every key, from the same declarations that read it; `sim schema --markdown` prints this page.\n"
        "[Writing a scene](scenes.md) explains choices, tracks and overrides. The keys under a **type** in "
        "bold\n"
        "belong to that type; the keys of a list's items follow the list.\n");
    page.add_section("The scene", scene);
    for (const Json* type : records_in(scene["properties"]["objects"])) {
        page.add_section("`" + type->value("title", "") + "`", *type);
    }
    for (const auto& [name, definition] : scene["$defs"].get_ref<const Json::object_t&>())
        page.add_section(name, definition);
    return page.text();
}

}  // namespace sim::scene
