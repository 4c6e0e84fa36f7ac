// A skeleton's joints and clip from a glTF file.
#include <algorithm>

#include "formats/core/text.hpp"
#include "kernels/core/errors.hpp"
#include "scene/keys/spelling.hpp"
#include "scene/objects/skeleton/skeleton_keys.hpp"

namespace sim::scene {
namespace {

/// Gives null for the rest pose.
const formats::NodeClip* chosen_clip(const SkeletonKeys& keys) {
    const std::vector<formats::NodeClip>& clips = keys.character->clips;
    if (const bool* plays = std::get_if<bool>(&keys.clip))
        return *plays && !clips.empty() ? clips.data() : nullptr;
    if (clips.empty()) throw InvalidSetting("clip", keys.file->name + " has no clips");
    if (const auto* index = std::get_if<std::uint32_t>(&keys.clip)) {
        if (*index < clips.size()) return &clips[*index];
        throw InvalidSetting("clip", "the last clip of " + keys.file->name + " is " +
                                         std::to_string(clips.size() - 1) + ", counted from 0");
    }
    const std::string& name = std::get<std::string>(keys.clip);
    std::vector<std::string_view> names;
    for (const formats::NodeClip& clip : clips) {
        if (clip.name == name) return &clip;
        if (!clip.name.empty()) names.push_back(clip.name);
    }
    throw InvalidSetting("clip", keys.file->name + " has no clip " + formats::excerpt(name) + "; " +
                                     (names.empty() ? "its clips have only numbers" : suggest(name, names)));
}

void report_clip(const SkeletonKeys& keys, const formats::NodeClip& clip, std::vector<std::string>& notices) {
    if (clip.has_morph_weights)
        notices.emplace_back("the clip also animates the weights of morph targets, which are not played");
    if (!std::holds_alternative<bool>(keys.clip) || keys.character->clips.size() == 1) return;
    std::vector<std::string> names;
    for (const formats::NodeClip& own : keys.character->clips)
        names.push_back(own.name.empty() ? std::to_string(names.size()) : formats::excerpt(own.name));
    notices.push_back("the first clip is played; `clip` chooses among " + formats::listed(names));
}

/// Gives 0, and each later moment at which a channel has a key.
std::vector<double> key_times(std::span<const skeleton::Channel> channels) {
    std::vector<double> times{0};
    for (const skeleton::Channel& channel : channels) {
        for (const double time : channel.times) times.push_back(max(time, 0.0));
    }
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    return times;
}

}  // namespace

PlayedCharacter take_character(const SkeletonKeys& keys, skeleton::Settings& settings,
                               std::vector<std::string>& notices) {
    PlayedCharacter played{keys.character, keys.file->name, keys.scale};
    if (const formats::NodeClip* clip = keys.markers ? nullptr : chosen_clip(keys)) {
        played.channels = clip->channels;
        report_clip(keys, *clip, notices);
    }
    settings.skeleton = skeleton::Skeleton(keys.character->skeleton.joints(keys.scale));
    settings.clip = {.times = key_times(played.channels), .curves = [played](double time) {
                         return played.character->skeleton.local_poses(played.channels, time, played.scale);
                     }};
    return played;
}

}  // namespace sim::scene
