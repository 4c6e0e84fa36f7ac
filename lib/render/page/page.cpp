#include "render/page/page.hpp"

#include "formats/hash.hpp"
#include "formats/markup.hpp"
#include "render/embedded.hpp"
#include "render/stage/theme.hpp"

namespace sim::render {
namespace {

/// With no "<" in it, no text of the user's can end the script element that holds the JSON.
std::string script_safe(std::string_view json) {
    std::string safe;
    safe.reserve(json.size());
    for (const char letter : json) {
        if (letter == '<') {
            safe += "\\u003c";
        } else {
            safe += letter;
        }
    }
    return safe;
}

using TemplateFields = std::map<std::string_view, std::string>;

/// One pass over the template, so that what is filled in is never searched for fields itself.
std::string filled_template(const std::string& name, const TemplateFields& fields) {
    std::string text;
    std::string_view rest = embedded_file(name);
    for (std::size_t open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
        const std::size_t close = rest.find("}}", open);
        text.append(rest.substr(0, open)).append(fields.at(rest.substr(open + 2, close - open - 2)));
        rest.remove_prefix(close + 2);
    }
    return text.append(rest);
}

}  // namespace

std::string assemble_page(const std::string& kind, const std::vector<std::string>& scripts,
                          const std::string& title, const formats::Json& data) {
    const TemplateFields parts{{"player", std::string(embedded_file("player.html"))}};
    TemplateFields fields{{"title", formats::escape_markup(title)},
                          {"style", std::string(embedded_file("page.css"))},
                          {"content", filled_template(kind + ".html", parts)},
                          {"data", script_safe(formats::format_compact_json(data))}};
    for (const std::string& script : scripts) fields["scripts"] += embedded_file(script);
    return filled_template("page.html", fields);
}

std::string css_color(const Color& color) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text = "#";
    for (const std::uint8_t byte : pixel_of(color)) text += {digits[byte >> 4], digits[byte & 15]};
    return text;
}

formats::Json page_theme() {
    const auto colors = [](std::span<const std::uint32_t> codes) {
        formats::Json list = formats::Json::array();
        for (const std::uint32_t code : codes) list.push_back(css_color(color_of(code)));
        return list;
    };
    return formats::Json::object({{"series", colors(theme::series)}, {"ramp", colors(theme::ramp)}});
}

std::size_t Blobs::add_bytes(std::string_view bytes) {
    const auto [known, is_new] = index_of_hash_.try_emplace(formats::hash_of(bytes), texts_.size());
    if (is_new) {
        texts_.emplace_back(formats::base64(bytes));
        size_ += texts_.back().text()->size() + std::string_view("\"\", ").size();
    }
    return known->second;
}

}  // namespace sim::render
