#include "scene/keys/source.hpp"

#include <algorithm>

#include "formats/errors.hpp"
#include "formats/file.hpp"
#include "formats/text.hpp"
#include "kernels/core/limits.hpp"
#include "scene/keys/document.hpp"

namespace sim::scene {

Source read_source(const std::filesystem::path& file) {
    const std::string bytes = formats::read_input(file, limits::most_scene_bytes);
    return {file, formats::parse_json(formats::decode_text(bytes, file.string()), file.string())};
}

formats::Json parse_value(const std::string& text) {
    try {
        formats::Json value = formats::parse_json(text, "");
        // Bare text is kept whole, even if some of it looks like a comment.
        return value.text() != nullptr && !formats::trim_blanks(text).starts_with('"') ? text : value;
    } catch (const InputError&) {
        return text;
    }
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
    return {path, parse_value(assignment.substr(equals + 1)), origin};
}

}  // namespace sim::scene
