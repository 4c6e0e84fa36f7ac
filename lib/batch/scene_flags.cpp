#include "batch/scene_flags.hpp"

#include "formats/text.hpp"

namespace sim::batch {

scene::Source SceneFlags::source() const {
    scene::Source source = scene::read_source(file);
    for (const std::string& assignment : assignments) {
        source.overrides.push_back(scene::parse_override(assignment));
    }
    if (frames)
        source.overrides.push_back({"time.frames", scene::parse_value(*frames), "--frames " + *frames});
    if (every) source.overrides.push_back({"output.every", scene::parse_value(*every), "--every " + *every});
    if (formats) {
        formats::Json list = formats::Json::array();
        if (*formats != "none") {
            for (const std::string& name : split_list(*formats, ',')) list.push_back(name);
        }
        source.overrides.push_back({"output.formats", list, "--formats " + *formats});
    }
    return source;
}

std::vector<std::string> SceneFlags::words() const {
    std::vector<std::string> words;
    for (const std::string& assignment : assignments) words.push_back("--set=" + assignment);
    if (frames) words.push_back("--frames=" + *frames);
    if (every) words.push_back("--every=" + *every);
    if (formats) words.push_back("--formats=" + *formats);
    return words;
}

std::vector<std::string> split_list(std::string_view text, char separator) {
    std::vector<std::string> parts;
    while (true) {
        const std::size_t end = text.find(separator);
        parts.emplace_back(formats::trim_blanks(text.substr(0, end)));
        if (end == text.npos) return parts;
        text.remove_prefix(end + 1);
    }
}

}  // namespace sim::batch
