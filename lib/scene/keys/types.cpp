#include "scene/keys/types.hpp"

#include <nlohmann/json.hpp>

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
    if (low_ > -infinity) words += (low_is_open_ ? " > " : " ≥ ") + formats::json_number(low_);
    if (high_ < infinity) words += (low_ > -infinity ? " and ≤ " : " ≤ ") + formats::json_number(high_);
    return unit_.empty() ? words : words + " (" + std::string(unit_) + ")";
}

void Number::read(const Node& node, double& value) const {
    if (!node.is_number() || !accepts(node.number())) node.fail_expecting("a " + title());
    if (abs(node.number()) > limits::largest_number)
        node.fail_expecting("a number within ±" + formats::json_number(limits::largest_number));
    value = node.number();
}

void Number::schema(Schema schema) const {
    schema.plain(title(), "number");
    if (low_ > -infinity) schema.json()[low_is_open_ ? "exclusiveMinimum" : "minimum"] = low_;
    if (high_ < infinity) schema.json()["maximum"] = high_;
}

std::string Integer::title() const {
    return "whole number from " + std::to_string(low_) + " to " + std::to_string(high_);
}

std::int64_t Integer::checked(const Node& node) const {
    const double given = node.is_number() ? node.number() : 0;
    if (!node.is_number() || given != floor(given) || given < static_cast<double>(low_) ||
        given > static_cast<double>(high_)) {
        node.fail_expecting("a " + title());
    }
    return static_cast<std::int64_t>(given);
}

void Integer::schema(Schema schema) const {
    schema.json() = {{"title", title()}, {"type", "integer"}, {"minimum", low_}, {"maximum", high_}};
}

std::vector<Node> items_of(const Node& node, std::size_t fewest, std::size_t most) {
    if (!node.is_array() || node.json().size() < fewest || node.json().size() > most) {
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
void VectorOf<Value, Size>::write(Slot slot, const Value& value) {
    for (int axis = 0; axis < Size; ++axis) slot.add_item().set(value[axis]);
}

template <class Value, int Size>
void VectorOf<Value, Size>::schema(Schema schema) const {
    const std::string limits_and_unit = each_.title().substr(std::string_view("number").size());
    schema.list(Size, Size, [&](Schema item) { each_.schema(item); });
    schema.json()["title"] = (Size == 2 ? "[x, y]" : "[x, y, z]") + limits_and_unit;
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
        if (!member.is_waypoint() && !member.is_null()) written.push_back(name);
    }
    for (const auto& [name, member] : members) {
        if (member.is_waypoint())
            member.fail("the scene has nothing of this name; " + suggest(name, written));
        if (member.is_null() && member.is_from_extension())
            member.fail("the base has nothing of this name to remove; " + suggest(name, written));
        if (!is_valid_name(name))
            member.fail("a name is made of letters, digits, spaces, _ and -, and is at most " +
                        std::to_string(limits::longest_name) + " bytes long");
    }
    return members;
}

std::size_t Words::index_of(const Node& node) const {
    const bool spelled_out = node.is_object() && node.json().size() == 1;
    const Node word = spelled_out ? node.find("type").value_or(node) : node;
    const auto found = std::ranges::find(words_, word.text());
    if (found == words_.end())
        word.fail("\"" + word.text() + "\" is not a choice here; " + suggest(word.text(), words_));
    return found - words_.begin();
}

std::string Words::title() const {
    std::string title;
    for (const std::string_view word : words_)
        title.append(title.empty() ? "" : word == words_.back() ? " or " : ", ").append(word);
    return title;
}

void Words::schema(Schema schema) const { schema.json() = {{"title", title()}, {"enum", words_}}; }

}  // namespace sim::scene
