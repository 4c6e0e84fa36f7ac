#include "scene/reference.hpp"

#include <algorithm>

#include "scene/loader.hpp"

namespace sim::scene {
namespace {

using formats::Json;

std::string text_at(const Json& schema, std::string_view key) {
    const Json* value = schema.find(key);
    return value != nullptr ? *value->text() : "";
}

/// The forms with keys of their own that a schema holds, through lists, maps and alternatives.
void collect_records(const Json& schema, std::vector<const Json*>& records) {
    if (schema.find("properties") != nullptr) return records.push_back(&schema);
    for (const std::string_view key : {"items", "additionalProperties"}) {
        if (const Json* inner = schema.find(key)) collect_records(*inner, records);
    }
    if (const Json* forms = schema.find("anyOf")) {
        for (const Json& form : *forms->items()) collect_records(form, records);
    }
}

std::vector<const Json*> records_in(const Json& schema) {
    std::vector<const Json*> records;
    collect_records(schema, records);
    std::erase_if(records, [](const Json* record) { return text_at(*record, "title") == "track"; });
    return records;
}

bool is_option(const Json& record) { return record.find("properties")->find("type") != nullptr; }

std::string default_cell(const Json& property) {
    const Json* value = property.find("default");
    if (value == nullptr) return "required";
    if (value->is_null() || value->find("quaternion") != nullptr) return "none";
    if (const Json* type = value->find("type")) value = type;
    return value->members() != nullptr ? "" : "`" + format_compact_json(*value) + "`";
}

class ReferencePage {
public:
    explicit ReferencePage(std::string introduction) : text_(std::move(introduction)) {}
    const std::string& text() const { return text_; }

    void add_section(const std::string& heading, const Json& schema) {
        text_ += "\n## " + heading + "\n\n";
        if (schema.find("description") != nullptr) text_ += text_at(schema, "description") + "\n\n";
        text_ += "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
        if (schema.find("properties") != nullptr) return add_keys("", schema);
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

    void add_keys(const std::string& prefix, const Json& record,
                  FunctionRef<bool(const Json::Member&)> wanted) {
        for (const Json::Member& member : *record.find("properties")->members()) {
            if (member.key == "type" || !wanted(member)) continue;
            const Json& property = member.value;
            add_row("`" + prefix + member.key + "`", text_at(property, "title"), default_cell(property),
                    text_at(property, "description"));
            if (member.key != "objects") add_nested(prefix + member.key + ".", property);
        }
    }

    void add_keys(const std::string& prefix, const Json& record) {
        add_keys(prefix, record, [](const Json::Member&) { return true; });
    }

    /// Keys that all options of a choice have alike are listed once, first.
    void add_nested(const std::string& prefix, const Json& schema) {
        const std::vector<const Json*> records = records_in(schema);
        const auto is_common = [&](const Json::Member& member) {
            return records.size() > 1 && std::ranges::all_of(records, [&](const Json* record) {
                       const Json* property = record->find("properties")->find(member.key);
                       return property != nullptr && *property == member.value;
                   });
        };
        if (!records.empty()) add_keys(prefix, *records.front(), is_common);
        for (const Json* record : records) {
            if (is_option(*record))
                add_row("`" + prefix + "type`", "**" + text_at(*record, "title") + "**", "",
                        text_at(*record, "description"));
            add_keys(prefix, *record, [&](const Json::Member& member) { return !is_common(member); });
        }
    }

    std::string text_;
};

}  // namespace

Json schema() {
    Json definitions = Json::object();
    Json scene = describe_scene(definitions);
    scene.set("title", "A scene for sim");
    scene.members()->insert(scene.members()->begin(),
                            {"$schema", "https://json-schema.org/draft/2020-12/schema"});
    // VS Code's JSON language service looks for these at the root; other validators ignore them.
    scene.set("allowComments", true);
    scene.set("allowTrailingCommas", true);
    scene.set("$defs", std::move(definitions));
    return scene;
}

std::string reference_page() {
    const Json scene = schema();
    ReferencePage page(
        "# Scene reference\n\n"
        "Every key, from the same declarations that read it; `sim schema --markdown` prints this page.\n"
        "[Writing a scene](scenes.md) explains choices, tracks and overrides. The keys under a **type** in "
        "bold\n"
        "belong to that type; the keys of a list's items follow the list.\n");
    page.add_section("The scene", scene);
    for (const Json* type : records_in(*scene.find("properties")->find("objects"))) {
        page.add_section("`" + text_at(*type, "title") + "`", *type);
    }
    for (const auto& [name, definition] : *scene.find("$defs")->members()) page.add_section(name, definition);
    return page.text();
}

}  // namespace sim::scene
