#include "scene/keys/keys.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cassert>
#include <utility>

#include "scene/keys/spelling.hpp"

namespace sim::scene {
namespace {

Json written_by(FunctionRef<void(Slot)> write) {
    Json json;
    write(Slot(json));
    return json;
}

/// An override's path often lacks a part, as in ball.mass for objects.ball.mass.
std::string advice_on(const std::string& unknown, const Node& node, std::span<const std::string_view> known) {
    for (const std::string_view key : known) {
        const std::optional<Node> inner = node.find(key);
        if (inner && inner->find(unknown))
            return "did you mean \"" + std::string(key) + "." + unknown + "\"?";
    }
    return suggest(unknown, known);
}

/// Whether a scene has given a choice another type than the base that holds this key of it.
bool is_of_a_replaced_type(const Node& member, const Node& choice) {
    const std::optional<Node> type = choice.find("type");
    return type && type->replaces_a_type() && type->turn() > member.turn();
}

/// A choice that has a default may leave out its type, and then needs no other key.
void make_type_optional(Json& property, const Json& fallback) {
    if (!fallback.contains("type") || !property.contains("anyOf")) return;
    for (Json& option : property["anyOf"]) {
        if (!option.contains("title") || option["title"] != fallback["type"]) continue;
        Json required = std::exchange(option["required"], Json::array());
        option["dependentRequired"]["type"] = std::move(required);
    }
}

}  // namespace

void Keys::read(const Node& node, Declaration declare) {
    Keys keys;
    keys.node_ = &node;
    if (!node.is_object() && !node.is_string()) node.fail_expecting("an object");
    declare(keys);
    // A bare string is short for {"type": string}, and Choice has read it.
    const bool is_choice = !keys.known_.empty() && keys.known_.front() == "type";
    if (!node.is_string() || !is_choice) {
        for (const auto& [key, value] : node.members()) {
            if (std::ranges::find(keys.known_, key) != keys.known_.end()) continue;
            if (!is_choice || !is_of_a_replaced_type(value, node))
                value.fail("unknown key; " + advice_on(key, node, keys.known_));
        }
    }
    if (keys.complaint_) node.fail_at(keys.complaint_->first, keys.complaint_->second);
}

void Keys::write(Slot slot, Declaration declare) {
    Keys keys;
    keys.slot_ = &slot;
    if (slot.json().is_null()) slot.set_empty_object();
    declare(keys);
}

void Keys::schema(Schema schema, Declaration declare) {
    Keys keys;
    keys.schema_ = &schema;
    schema.json() = {{"title", "object"},
                     {"type", "object"},
                     {"properties", Json::object()},
                     {"required", Json::array()},
                     {"additionalProperties", false}};
    declare(keys);
}

void Keys::list_tracks(const TrackPath& at, Declaration declare) {
    Keys keys;
    keys.tracks_ = &at;
    declare(keys);
}

std::string Keys::as_json(Declaration declare) {
    return formats::format_json(written_by([&](Slot slot) { write(slot, declare); }));
}

bool Keys::given(std::string_view name) const {
    const std::optional<Node> value = node_ != nullptr ? node_->find(name) : std::nullopt;
    return value && !value->is_null();
}

void Keys::check(bool condition, std::string_view key, std::string_view cause) {
    if (node_ != nullptr && !condition && !complaint_) complaint_.emplace(key, cause);
}

void Keys::exclusive(std::string_view one, std::string_view other) {
    if (!given(one) || !given(other)) return;
    const auto turn_of = [&](std::string_view key) { return node_->find(key)->turn(); };
    const std::string_view earlier = turn_of(one) < turn_of(other) ? one : other;
    if (turn_of(one) == turn_of(other) || std::ranges::count(known_, earlier) > 0)
        return check(false, other, "give " + std::string(one) + " or " + std::string(other) + ", not both");
    node_->erase(earlier);
}

void Keys::add(std::string_view name, Need need, std::string_view help, Read read_value, Write write_value,
               Schema::Describe describe) {
    if (node_ != nullptr) {
        read_key(name, need, help, read_value, write_value);
    } else if (schema_ != nullptr) {
        describe_key(name, need, help, write_value, describe);
    } else {
        assert(!slot_->json().contains(name));
        under_key(name, [&] { write_value(slot_->add(name)); });
    }
}

void Keys::read_key(std::string_view name, Need need, std::string_view help, Read read_value,
                    Write write_value) {
    known_.push_back(name);
    // A choice without its type changes the default, which has a value for every key.
    if (need == Need::required && node_->has_default && known_.front() == "type" && !given("type") &&
        node_->json().is_object()) {
        need = Need::has_default;
    }
    std::optional<Node> value = node_->find(name);
    // The null would have removed the key, had a base given it.
    if (!value || (need != Need::nullable && value->is_null() && value->is_from_extension())) {
        if (need == Need::required) check(false, name, "this key is required. " + std::string(help));
        return;
    }
    value->has_default = need == Need::has_default;
    if (need != Need::required && value->is_waypoint()) value->complete_list(written_by(write_value));
    read_value(*value);
}

void Keys::describe_key(std::string_view name, Need need, std::string_view help, Write write_value,
                        Schema::Describe describe) {
    Json property;
    describe(schema_->at(property));
    if (need == Need::nullable)
        property = {{"title", property["title"]}, {"anyOf", Json::array({property, {{"type", "null"}}})}};
    if (!help.empty()) property["description"] = help;
    if (need == Need::required) {
        schema_->json()["required"].push_back(name);
    } else {
        Json fallback = written_by(write_value);
        make_type_optional(property, fallback);
        property["default"] = std::move(fallback);
    }
    schema_->json()["properties"][name] = std::move(property);
}

}  // namespace sim::scene
