#include "scene/keys/keys.hpp"

#include <algorithm>
#include <utility>

#include "scene/keys/spelling.hpp"

namespace sim::scene {
namespace {

/// An override such as gravity.1=-1.62 leaves {"1": -1.62} where the scene has no list; lays that over the
/// default.
void complete_list(const Node& node, Json list) {
    if (list.items() == nullptr && !list.is_null()) return;
    for (const auto& [key, item] : node.members()) {
        const auto index = as_index(key);
        if (!index) return;  // a value of another form, which its type will judge
        if (list.is_null() || list.items()->empty())
            item.fail("there is no list yet of which to change an item; give the whole list");
        if (*index >= list.items()->size())
            item.fail("the list has " + std::to_string(list.items()->size()) + " items, counted from 0");
        (*list.items())[*index] = item.json();
    }
    list.line = node.json().line;
    node.json() = std::move(list);
}

/// An override's path often lacks a part, as in ball.mass for objects.ball.mass.
std::string advice_on(const std::string& unknown, const Node& node, std::span<const std::string_view> known) {
    for (const std::string_view key : known) {
        const Json* inner = node.json().find(key);
        if (inner != nullptr && inner->find(unknown) != nullptr)
            return "did you mean \"" + std::string(key) + "." + unknown + "\"?";
    }
    return suggest(unknown, known);
}

/// A choice that has a default may leave out its type, and then needs no other key.
void make_type_optional(Json& property, const Json& fallback) {
    const Json* type = fallback.find("type");
    Json* options = property.find("anyOf");
    if (type == nullptr || options == nullptr) return;
    for (Json& option : *options->items()) {
        const Json* title = option.find("title");
        if (title == nullptr || *title != *type) continue;
        Json required = std::exchange(*option.find("required"), Json::array());
        option.set("dependentRequired", Json::object({{"type", std::move(required)}}));
    }
}

}  // namespace

void Keys::read(const Node& node, Declaration declare) {
    Keys keys;
    keys.node_ = &node;
    if (node.json().members() == nullptr && node.json().text() == nullptr) node.fail_expecting("an object");
    declare(keys);
    // A bare string is short for {"type": string}, and Choice has read it.
    if (node.json().text() == nullptr || keys.known_.empty() || keys.known_.front() != "type") {
        for (const auto& [key, value] : node.members()) {
            if (std::ranges::find(keys.known_, key) == keys.known_.end())
                value.fail("unknown key; " + advice_on(key, node, keys.known_));
        }
    }
    if (keys.complaint_) node.fail_at(keys.complaint_->first, keys.complaint_->second);
}

Json Keys::write(Declaration declare) {
    Keys keys;
    keys.result_ = Json::object();
    declare(keys);
    return std::move(keys.result_);
}

Json Keys::schema(Json& definitions, Declaration declare) {
    Keys keys;
    keys.definitions_ = &definitions;
    keys.result_ = Json::object({{"title", "object"},
                                 {"type", "object"},
                                 {"properties", Json::object()},
                                 {"required", Json::array()},
                                 {"additionalProperties", false}});
    declare(keys);
    return std::move(keys.result_);
}

bool Keys::given(std::string_view name) const {
    const Json* value = node_ != nullptr ? node_->json().find(name) : nullptr;
    return value != nullptr && !value->is_null();
}

void Keys::check(bool condition, std::string_view key, std::string_view cause) {
    if (node_ != nullptr && !condition && !complaint_) complaint_.emplace(key, cause);
}

void Keys::exclusive(std::string_view one, std::string_view other) {
    if (!given(one) || !given(other)) return;
    const auto turn_of = [&](std::string_view key) { return Document::turn_of(*node_->json().find(key)); };
    const std::string_view earlier = turn_of(one) < turn_of(other) ? one : other;
    if (turn_of(one) == turn_of(other) || std::ranges::count(known_, earlier) > 0)
        return check(false, other, "give " + std::string(one) + " or " + std::string(other) + ", not both");
    std::erase_if(*node_->json().members(),
                  [&](const Json::Member& member) { return member.key == earlier; });
}

void Keys::add(std::string_view name, Need need, std::string_view help, Read read_value, Write write_value,
               Describe describe) {
    if (node_ != nullptr) {
        read_key(name, need, help, read_value, write_value);
    } else if (definitions_ != nullptr) {
        describe_key(name, need, help, describe(*definitions_), write_value);
    } else {
        result_.set(name, write_value());
    }
}

void Keys::read_key(std::string_view name, Need need, std::string_view help, Read read_value,
                    Write write_value) {
    known_.push_back(name);
    // A choice without its type changes the default, which has a value for every key.
    if (need == Need::required && node_->has_default && known_.front() == "type" && !given("type") &&
        node_->json().members() != nullptr) {
        need = Need::has_default;
    }
    std::optional<Node> value = node_->find(name);
    if (!value) {
        if (need == Need::required) check(false, name, "this key is required. " + std::string(help));
        return;
    }
    value->has_default = need == Need::has_default;
    if (need != Need::required && value->document().is_waypoint(value->json()))
        complete_list(*value, write_value());
    read_value(*value);
}

void Keys::describe_key(std::string_view name, Need need, std::string_view help, Json property,
                        Write write_value) {
    if (need == Need::nullable) {
        property = Json::object({{"title", *property.find("title")},
                                 {"anyOf", Json::array({property, Json::object({{"type", "null"}})})}});
    }
    if (!help.empty()) property.set("description", help);
    if (need == Need::required) {
        result_.find("required")->push_back(name);
    } else {
        make_type_optional(property, write_value());
        property.set("default", write_value());
    }
    result_.find("properties")->set(name, std::move(property));
}

Json define(Json& definitions, const std::string& name, FunctionRef<Json()> describe) {
    if (definitions.find(name) == nullptr) {
        definitions.set(name, {});  // a shape holds shapes
        Json definition = describe();
        definitions.set(name, std::move(definition));
    }
    return Json::object({{"title", name}, {"$ref", "#/$defs/" + name}});
}

}  // namespace sim::scene
