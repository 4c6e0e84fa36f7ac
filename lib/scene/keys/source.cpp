#include "scene/keys/source.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "formats/core/errors.hpp"
#include "formats/core/text.hpp"
#include "kernels/core/errors.hpp"
#include "scene/keys/document.hpp"

namespace sim::scene {

std::vector<std::filesystem::path> Source::files() const {
    std::vector<std::filesystem::path> all{file};
    for (const BaseFile& base : bases) all.push_back(base.file);
    return all;
}

Source parse_source(std::string_view text, const std::filesystem::path& file) {
    Source source{file};
    source.json = std::make_shared<const Json>(formats::parse_json(text, file.string(), source.lines));
    return source;
}

Source written_source(FunctionRef<void(Slot)> write, AssetStore& assets) {
    auto json = std::make_shared<Json>();
    try {
        write(Slot(*json, &assets));
    } catch (const InvalidSetting& error) {
        throw WrongKey("", error.key(), error.what());
    }
    return {.json = json, .lines = formats::all_on_line(*json, 0)};
}

std::string value_as_json(const std::string& typed) {
    try {
        const Json value = formats::parse_json(typed, "");
        // Bare text is kept whole, even if some of it looks like a comment.
        if (!value.is_string() || formats::trim_blanks(typed).starts_with('"'))
            return formats::format_compact_json(value);
    } catch (const InputError&) {
        // What is not JSON is a string.
    }
    return formats::json_string(typed);
}

Override parse_override(const std::string& assignment) {
    const std::string origin = "--set " + assignment;
    formats::require_utf8_argument(origin);
    const std::size_t equals = assignment.find('=');
    const std::string path = assignment.substr(0, equals);
    const std::vector<std::string> parts = split_path(path);
    if (equals == std::string::npos || parts.empty() || std::ranges::count(parts, "") > 0) {
        throw InputError(origin + ": expected PATH=VALUE, as in gravity.1=-1.62");
    }
    if (path.find('[') != path.npos)
        throw InputError(origin + ": an index comes after a dot, as in gravity.1=-1.62");
    return {path, value_as_json(assignment.substr(equals + 1)), origin};
}

}  // namespace sim::scene
