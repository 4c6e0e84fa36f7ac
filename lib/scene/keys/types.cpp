#include "scene/keys/types.hpp"

#include <algorithm>

#include "kernels/core/limits.hpp"
#include "scene/keys/spelling.hpp"

namespace sim::scene {

Number Number::above(double low) const {
    Number limited = at_least(low);
    limited.low_is_open_ = true;
    return limited;
}

Number Number::at_least(double low) const {
    Number limited = *this;
    limited.low_ = low;
    return limited;
}

Number Number::at_most(double high) const {
    Number limited = *this;
    limited.high_ = high;
    return limited;
}

std::string Number::title() const {
    std::string words = "number";
    if (low_ > -infinity) words += (low_is_open_ ? " > " : " ≥ ") + format_compact_json(Json(low_));
    if (high_ < infinity) words += (low_ > -infinity ? " and ≤ " : " ≤ ") + format_compact_json(Json(high_));
    return unit_.empty() ? words : words + " (" + std::string(unit_) + ")";
}

void Number::read(const Node& node, double& value) const {
    const double* given = node.json().number();
    if (given == nullptr || !accepts(*given)) node.fail_expecting("a " + title());
    if (abs(*given) > limits::largest_number)
        node.fail_expecting("a number within ±" + format_compact_json(Json(limits::largest_number)));
    value = *given;
}

Json Number::schema(Json& /*definitions*/) const {
    Json schema = Json::object({{"title", title()}, {"type", "number"}});
    if (low_ > -infinity) schema.set(low_is_open_ ? "exclusiveMinimum" : "minimum", low_);
    if (high_ < infinity) schema.set("maximum", high_);
    return schema;
}

std::string Integer::title() const {
    return "whole number from " + std::to_string(low_) + " to " + std::to_string(high_);
}

std::int64_t Integer::checked(const Node& node) const {
    const double* given = node.json().number();
    if (given == nullptr || *given != floor(*given) || *given < static_cast<double>(low_) ||
        *given > static_cast<double>(high_)) {
        node.fail_expecting("a " + title());
    }
    return static_cast<std::int64_t>(*given);
}

Json Integer::schema(Json& /*definitions*/) const {
    return Json::object({{"title", title()}, {"type", "integer"}, {"minimum", low_}, {"maximum", high_}});
}

Json list_schema(const std::string& title, Json item, std::size_t fewest, std::size_t most) {
    const std::string count = fewest == most ? " of " + std::to_string(most) : "";
    Json schema =
        Json::object({{"title", title.empty() ? "list" + count + ": " + *item.find("title")->text() : title},
                      {"type", "array"}});
    schema.set("items", std::move(item));
    if (fewest > 0) schema.set("minItems", fewest);
    if (most < SIZE_MAX) schema.set("maxItems", most);
    return schema;
}

std::vector<Node> items_of(const Node& node, std::size_t fewest, std::size_t most) {
    const Json::Array* items = node.json().items();
    if (items == nullptr || items->size() < fewest || items->size() > most) {
        if (fewest == most) node.fail_expecting("a list of " + std::to_string(most));
        if (most < SIZE_MAX)
            node.fail_expecting("a list of " + std::to_string(fewest) + " to " + std::to_string(most));
        node.fail_expecting(fewest > 0 ? "a list of at least " + std::to_string(fewest) : "a list");
    }
    return node.items();
}

template <class Value, int Size>
void VectorOf<Value, Size>::read(const Node& node, Value& value) const {
    const std::vector<Node> items = items_of(node, Size, Size);
    for (int axis = 0; axis < Size; ++axis) each_.read(items[axis], value[axis]);
}

template <class Value, int Size>
Json VectorOf<Value, Size>::write(const Value& value) {
    Json::Array items(Size);
    for (int axis = 0; axis < Size; ++axis) items[axis] = value[axis];
    return items;
}

template <class Value, int Size>
Json VectorOf<Value, Size>::schema(Json& definitions) const {
    const std::string limits_and_unit = each_.title().substr(std::string_view("number").size());
    return list_schema((Size == 2 ? "[x, y]" : "[x, y, z]") + limits_and_unit, each_.schema(definitions),
                       Size, Size);
}

template class VectorOf<Vec2, 2>;
template class VectorOf<Vec3, 3>;

void Direction::read(const Node& node, Vec3& value) const {
    Vector::read(node, value);
    if (length(value) == 0) node.fail("a direction cannot be [0, 0, 0]");
    value = as_unit(value);
}

std::vector<std::pair<std::string, Node>> named_members(const Node& node, std::size_t fewest) {
    std::vector<std::pair<std::string, Node>> members = node.members();
    std::ranges::sort(members, {}, &std::pair<std::string, Node>::first);
    if (members.size() < fewest) node.fail("needs at least " + std::to_string(fewest) + " entry");
    std::vector<std::string_view> written;
    for (const auto& [name, member] : members) {
        if (!node.document().is_waypoint(member.json())) written.push_back(name);
    }
    for (const auto& [name, member] : members) {
        if (node.document().is_waypoint(member.json()))
            member.fail("the scene has nothing of this name; " + suggest(name, written));
        if (!is_valid_name(name))
            member.fail("a name is made of letters, digits, spaces, _ and -, and is at most " +
                        std::to_string(limits::longest_name) + " bytes long");
    }
    return members;
}

std::size_t Words::index_of(const Node& node) const {
    const bool spelled_out = node.json().members() != nullptr && node.json().members()->size() == 1;
    const Node word = spelled_out ? node.find("type").value_or(node) : node;
    const auto found = std::ranges::find(words_, word.text());
    if (found == words_.end())
        word.fail("\"" + word.text() + "\" is not a choice here; " + suggest(word.text(), words_));
    return found - words_.begin();
}

Json Words::schema(Json& /*definitions*/) const {
    std::string title;
    for (const std::string_view word : words_)
        title.append(title.empty() ? "" : word == words_.back() ? " or " : ", ").append(word);
    return Json::object({{"title", title}, {"enum", Json::Array(words_.begin(), words_.end())}});
}

Json any_of(const std::string& title, std::initializer_list<Json> forms) {
    return Json::object({{"title", title}, {"anyOf", Json::array(forms)}});
}

}  // namespace sim::scene
