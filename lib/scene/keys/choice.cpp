#include "scene/keys/choice.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "scene/keys/spelling.hpp"
#include "scene/keys/types.hpp"

namespace sim::scene {
namespace {

/// The key "type" of one option, which named_option has already read.
struct OptionName {
    static void read(const Node& /*node*/, std::string_view& /*name*/) {}
    static void write(Slot slot, std::string_view name) { slot.set(name); }
    static void schema(Schema schema) { schema.plain("type", "string"); }
};

}  // namespace

std::optional<std::size_t> ChoiceBase::named_option(const Node& node) const {
    std::vector<std::string_view> names(labels_.size());
    std::ranges::transform(labels_, names.begin(), &Label::name);
    const Words words(names);
    const bool is_object = node.is_object();
    const std::optional<Node> type = is_object ? node.find("type") : node;
    if (!type && node.has_default) return std::nullopt;
    if (!type || (!is_object && !node.is_string())) {
        const std::string wanted = "\"type\": " + words.title();
        if (!is_object) node.fail_expecting("an object with a " + wanted);
        for (const auto& [key, value] : node.members()) {
            if (is_slip_for(key, "type")) value.fail("unknown key; did you mean \"type\"?");
        }
        node.fail("needs a " + wanted);
    }
    std::size_t index = 0;
    words.read(*type, index);
    return index;
}

void ChoiceBase::declare_type(Keys& keys, std::size_t option) const {
    std::string_view name = labels_[option].name;
    keys.optional("type", name, OptionName(), "");
}

void ChoiceBase::describe(Schema schema, DeclareOption declare) const {
    Json forms = Json::array(), shorthands = Json::array();
    for (std::size_t index = 0; index < labels_.size(); ++index) {
        const Label& label = labels_[index];
        Json& form = forms.emplace_back();
        Keys::schema(schema.at(form), [&](Keys& keys) { declare(keys, index); });
        if (form["required"].empty()) shorthands.push_back(label.name);
        form["title"] = label.name;
        form["description"] = label.help;
        form["properties"]["type"] = {{"const", label.name}};
        form["required"].push_back("type");
    }
    if (!shorthands.empty()) forms.push_back(Json::object({{"enum", shorthands}}));
    schema.json() = {{"title", "choice"}, {"anyOf", std::move(forms)}};
}

}  // namespace sim::scene
