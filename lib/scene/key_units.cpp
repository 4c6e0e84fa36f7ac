#include "scene/key_units.hpp"

#include <nlohmann/json.hpp>

#include <set>

#include "scene/keys/document.hpp"
#include "scene/loader.hpp"

namespace sim::scene {
namespace {

/// The member or item that one part of a path names. Null if there is none, or `value` is null.
const Json* value_within(const Json* value, const std::string& part) {
    if (value == nullptr) return nullptr;
    const std::optional<std::size_t> index = as_index(part);
    if (value->is_array() && index && *index < value->size()) return &(*value)[*index];
    return formats::find_member(*value, part);
}

const Json* schema_within(const Json& schema, const std::string& part) {
    if (const Json* keys = formats::find_member(schema, "properties")) return value_within(keys, part);
    return formats::find_member(schema, schema.contains("items") ? "items" : "additionalProperties");
}

bool is_other_option(const Json& schema, const Json* value) {
    const Json* offered = value_within(value_within(value_within(&schema, "properties"), "type"), "const");
    const Json* chosen = value_within(value, "type");
    return offered != nullptr && chosen != nullptr && *offered != *chosen;
}

/// Follows a path through every form that the scene's values may have.
struct UnitSearch {
    const Json& definitions;
    std::set<std::string> found;

    void follow(const Json& schema, const Json* value, std::span<const std::string> path) {
        if (is_other_option(schema, value)) return;
        if (const Json* reference = formats::find_member(schema, "$ref")) {
            const auto& address = reference->get_ref<const std::string&>();
            follow(definitions.at(address.substr(address.rfind('/') + 1)), value, path);
        } else if (const Json* forms = formats::find_member(schema, "anyOf")) {
            for (const Json& form : *forms) follow(form, value, path);
        } else if (!path.empty()) {
            if (const Json* inner = schema_within(schema, path.front()))
                follow(*inner, value_within(value, path.front()), path.subspan(1));
        } else if (const Json* item = formats::find_member(schema, "items")) {
            follow(*item, nullptr, path);
        } else if (const Json* type = formats::find_member(schema, "type"); type && *type == "number") {
            // Number::title ends with the unit in brackets.
            const std::string title = schema.value("title", "");
            const std::size_t open = title.find('(');
            found.insert(open == title.npos ? "" : title.substr(open + 1, title.size() - open - 2));
        }
    }
};

}  // namespace

std::vector<std::string> units_of_keys(const Json& scene, std::span<const std::string> paths) {
    Json keys, definitions = Json::object();
    describe_scene(Schema(keys, definitions));
    std::vector<std::string> units;
    for (const std::string& path : paths) {
        UnitSearch search{definitions};
        search.follow(keys, &scene, split_path(path));
        units.push_back(search.found.size() == 1 ? *search.found.begin() : "");
    }
    return units;
}

}  // namespace sim::scene
