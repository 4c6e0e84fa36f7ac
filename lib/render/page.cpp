// The page of a run whose frames are images.
#include "render/page.hpp"

#include <nlohmann/json.hpp>

#include <map>

#include "formats/bytes.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "formats/images/png.hpp"
#include "kernels/parallel/parallel.hpp"
#include "recording/theme.hpp"
#include "render/embedded.hpp"
#include "render/pictures.hpp"
#include "render/slides.hpp"
#include "render/stage/frame_selection.hpp"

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
                          const std::string& title, const formats::Json& data, std::string blobs) {
    const TemplateFields parts{{"player", std::string(embedded_file("player.html"))}};
    TemplateFields fields{{"title", formats::escape_markup(title)},
                          {"style", std::string(embedded_file("page.css"))},
                          {"content", filled_template(kind + ".html", parts)},
                          {"data", script_safe(formats::format_compact_json(data))}};
    fields["blobs"] = std::move(blobs);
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

std::string make_slides_page(const FrameSelection& selection, const RenderOptions& options,
                             const std::string& title, Notify notify) {
    using formats::Json;
    constexpr int widest = 1140;  // pixels; the width of the page
    const Slides slides(selection, options);
    const PictureSize size = slides.size_for(min(slides.full_size().width, widest));
    const auto encoded = [&](int frame) {
        return formats::base64(formats::format_png(slides.draw({&selection, frame}, size)));
    };
    const double megabytes = options.megabytes.value_or(usual_page_megabytes), bytes = megabytes * 1e6;
    const std::string limit = formats::number_text(megabytes) + " MB";

    // Frames differ in size, so the estimate may be too hopeful.
    const double fitting = bytes / double(encoded(selection.frames[selection.frames.size() / 2]).size());
    for (auto count = std::size_t(clamp(fitting, 1.0, double(selection.frames.size()))); count > 0;) {
        const std::vector<int> frames = spread(selection.frames, count);
        Json::array_t images(count);
        parallel_for(count, 1, [&](std::size_t i) { images[i] = encoded(frames[i]); });
        const std::string note = count == selection.frames.size()
                                     ? ""
                                     : "thinned to " + limit + " (--max-mb): the page holds " +
                                           std::to_string(count) + " of the " +
                                           std::to_string(selection.frames.size()) + " frames";
        Json data = Json::object({{"note", note},
                                  {"fps", selection.recording->fps()},
                                  {"speed", options.speed},
                                  {"frames", frames}});
        data["images"] = std::move(images);
        std::string page = assemble_page("slides", {"common.js", "player.js", "slides.js"}, title, data);
        if (double(page.size()) <= bytes) {
            if (!note.empty()) notify(note);
            return page;
        }
        count = std::size_t(0.95 * double(count) * bytes / double(page.size()));
    }
    throw InputError("--max-mb: not one frame of this run fits in " + limit);
}

}  // namespace sim::render
