#include "scene/keys/choice.hpp"

#include <algorithm>

#include "scene/keys/spelling.hpp"
#include "scene/keys/types.hpp"

namespace sim::scene {
namespace {

/// The key "type" of one option, which named_option has already read.
struct OptionName {
    static void read(const Node& /*node*/, std::string_view& /*name*/) {}
    static Json write(std::string_view name) { return name; }
    static Json schema(Json& /*definitions*/) { return Json::object({{"title", "type"}}); }
};

}  // namespace

std::optional<std::size_t> ChoiceBase::named_option(const Node& node) const {
    std::vector<std::string_view> names(labels_.size());
    std::ranges::transform(labels_, names.begin(), &Label::name);
    const Words words(names);
    const bool is_object = node.json().members() != nullptr;
    const std::optional<Node> type = is_object ? node.find("type") : node;
    if (!type && node.has_default) return std::nullopt;
    if (!type || (!is_object && node.json().text() == nullptr)) {
        Json unused;
        const std::string wanted = "\"type\": " + *words.schema(unused).find("title")->text();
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

Json ChoiceBase::describe(Json& definitions, DeclareOption declare) const {
    Json forms = Json::array(), shorthands = Json::array();
    for (std::size_t index = 0; index < labels_.size(); ++index) {
        const Label& label = labels_[index];
        Json form = Keys::schema(definitions, [&](Keys& keys) { declare(keys, index); });
        if (form.find("required")->items()->empty()) shorthands.push_back(label.name);
        form.set("title", label.name);
        form.set("description", label.help);
        form.find("properties")->set("type", Json::object({{"const", label.name}}));
        form.find("required")->push_back("type");
        forms.push_back(std::move(form));
    }
    if (!shorthands.items()->empty()) forms.push_back(Json::object({{"enum", shorthands}}));
    return Json::object({{"title", "choice"}, {"anyOf", forms}});
}

}  // namespace sim::scene
