// From a skeleton's keys to the settings of its solver.
#include <algorithm>

#include "formats/core/bvh_reader.hpp"
#include "formats/core/marker_reader.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "scene/keys/spelling.hpp"
#include "scene/objects/follow.hpp"
#include "scene/objects/skeleton/skeleton_keys.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

std::string item_key(const std::string& list, std::size_t index, const std::string& key) {
    return list + "." + std::to_string(index) + "." + key;
}

void take_listed_joints(const SkeletonSettings& keys, skeleton::Settings& settings) {
    std::vector<skeleton::Joint> joints;
    for (const SkeletonSettings::Joint& given : keys.joints) {
        if (std::ranges::count(joints, given.name, &skeleton::Joint::name) > 0)
            throw InvalidSetting(item_key("joints", joints.size(), "name"), "an earlier joint has this name");
        if (keys.markers &&
            (given.position || !given.rotation.is_constant() || given.rotation.at(0) != Quat{})) {
            throw InvalidSetting(item_key("joints", joints.size(), given.position ? "position" : "rotation"),
                                 "the markers pose this skeleton, so its joints take no keys");
        }
        joints.push_back({given.name, {}, given.offset * keys.scale});
        if (given.tip) joints.back().tip = *given.tip * keys.scale;
        settings.tracks.push_back({given.position.value_or(given.offset), given.rotation, keys.scale});
    }
    for (std::size_t index = 0; index < joints.size(); ++index) {
        const std::optional<std::string>& parent = keys.joints[index].parent;
        if (parent) joints[index].parent = find_joint(joints, *parent, item_key("joints", index, "parent"));
    }
    under_key("joints", [&] { settings.skeleton = skeleton::Skeleton(std::move(joints)); });
}

std::vector<SkeletonSettings::Traits> traits_by_joint(const SkeletonSettings& keys,
                                                      const skeleton::Skeleton& skeleton) {
    std::vector<SkeletonSettings::Traits> all(keys.joints.begin(), keys.joints.end());
    all.resize(skeleton.size());
    for (std::size_t index = 0; index < keys.overrides.size(); ++index) {
        const std::string key = item_key("overrides", index, "joint");
        SkeletonSettings::Traits& own = all[find_joint(skeleton.joints(), keys.overrides[index].name, key)];
        if (!own.name.empty()) throw InvalidSetting(key, "an earlier override names this joint");
        own = keys.overrides[index];
    }
    for (std::uint32_t joint = 0; joint < all.size(); ++joint) {
        auto* cone = std::get_if<skeleton::Cone>(&all[joint].limits);
        if (cone != nullptr && !cone->axis) cone->axis = skeleton.direction_of(joint);
    }
    return all;
}

/// The joint of this name, or else the first whose name differs from it only in case.
std::optional<std::uint32_t> namesake(const std::string& name, const skeleton::Skeleton& skeleton) {
    std::optional<std::uint32_t> alike;
    for (std::uint32_t joint = 0; joint < skeleton.size(); ++joint) {
        if (skeleton[joint].name == name) return joint;
        if (!alike && formats::in_lower_case(skeleton[joint].name) == formats::in_lower_case(name))
            alike = joint;
    }
    return alike;
}

std::vector<skeleton::Attachment> attach_markers(const MarkerSettings& keys, const skeleton::Markers& markers,
                                                 const skeleton::Skeleton& skeleton,
                                                 std::vector<std::string>& notices) {
    std::vector<skeleton::Attachment> all;
    const std::vector<std::string_view> names(markers.names.begin(), markers.names.end());
    const auto is_attached = [&](std::uint32_t marker) {
        return std::ranges::count(all, marker, &skeleton::Attachment::marker) > 0;
    };
    for (const auto& [name, joint, offset] : keys.attach) {
        const std::string key = item_key("attach", all.size(), "marker");
        const auto marker = static_cast<std::uint32_t>(std::ranges::find(names, name) - names.begin());
        if (marker == names.size())
            throw InvalidSetting(key, keys.file.name + " has no marker " + formats::excerpt(name) + "; " +
                                          suggest(name, names));
        if (is_attached(marker)) throw InvalidSetting(key, "this marker is attached twice");
        all.push_back(
            {marker, find_joint(skeleton.joints(), joint, item_key("attach", all.size(), "joint")), offset});
    }
    std::vector<std::string> unused;
    for (std::uint32_t marker = 0; marker < names.size(); ++marker) {
        if (is_attached(marker)) continue;
        if (const std::optional<std::uint32_t> joint = namesake(markers.names[marker], skeleton)) {
            all.push_back({marker, *joint});
        } else {
            unused.push_back(markers.names[marker]);
        }
    }
    if (all.empty())
        throw InvalidSetting(
            "attach", "no marker has a joint's name, so say where they sit: " + formats::listed(unused));
    if (!unused.empty())
        notices.push_back("markers that sit on no joint are not used: " + formats::listed(unused));
    // So that not even rounding depends on the order of the table's columns.
    std::ranges::sort(all, {}, [&](const skeleton::Attachment& own) { return names[own.marker]; });
    return all;
}

std::string in_millimetres(double metres) {
    return formats::number_text(std::round(metres * 1e5) / 100) + " mm";
}

skeleton::MarkerFit fit_to_markers(const MarkerSettings& keys, skeleton::Settings& settings,
                                   std::vector<std::string>& notices) {
    const skeleton::Markers markers =
        formats::parse_markers(keys.file.text, keys.file.path, keys.fps, keys.scale);
    if (markers.times.size() * settings.skeleton.size() > limits::most_clip_poses)
        throw InvalidSetting("file",
                             "moments × joints may be at most " + std::to_string(limits::most_clip_poses));
    const std::vector<skeleton::Attachment> attachments =
        attach_markers(keys, markers, settings.skeleton, notices);
    if (keys.fit_lengths) settings.skeleton = with_measured_lengths(settings.skeleton, markers, attachments);
    skeleton::MarkerFit fit =
        fit_markers(settings.skeleton, settings.limits, markers, attachments, keys.cleaning);
    if (fit.whole.count == 0) throw InvalidSetting("file", "none of the markers that are used is ever seen");
    settings.clip = std::move(fit.clip);

    const auto worst = std::ranges::max_element(fit.by_attachment, {}, &skeleton::Residual::largest);
    notices.push_back("fitted " + std::to_string(attachments.size()) + " markers over " +
                      std::to_string(markers.times.size()) + " frames, with " + std::to_string(fit.filled) +
                      " positions filled in; the residual is " +
                      in_millimetres(*fit.whole.root_mean_square()) + " (RMS), and at most " +
                      in_millimetres(worst->largest) + ", of " +
                      markers.names[attachments[worst - fit.by_attachment.begin()].marker]);
    return fit;
}

void report_late_start(const skeleton::Settings& settings, std::vector<std::string>& notices) {
    if (!settings.clip || settings.playback.loop || settings.playback.start <= settings.clip->duration())
        return;
    notices.push_back("`clip_start` is past the clip's end at " +
                      formats::number_text(std::round(settings.clip->duration() * 1e3) / 1e3) +
                      " s, so the last pose is held");
}

void report_loop_seam(const skeleton::Settings& settings, std::vector<std::string>& notices) {
    const std::optional<skeleton::Loop>& loop = settings.playback.loop;
    if (!loop || loop->blend > 0) return;
    const std::vector<Pose> first = settings.clip->at(loop->from), last = settings.clip->at(*loop->to);
    for (std::size_t joint = 0; joint < first.size(); ++joint) {
        if (length(to_rotation_vector(last[joint].rotation * inverse(first[joint].rotation))) < radians(5))
            continue;
        notices.push_back(formats::excerpt(settings.skeleton[joint].name) +
                          " jumps where the loop starts again; `loop.blend` smooths that");
        return;
    }
}

}  // namespace

SkeletonParts make_skeleton_parts(SkeletonKeys& keys, std::vector<std::string>& notices) {
    SkeletonParts parts;
    skeleton::Settings& settings = parts.settings;
    if (keys.character) {
        parts.character = take_character(keys, settings, notices);
    } else if (keys.file) {
        formats::MotionCapture capture =
            formats::parse_bvh(keys.file->text, keys.file->path, keys.scale, &notices);
        settings.skeleton = skeleton::Skeleton(std::move(capture.joints));
        settings.clip = std::move(capture.clip);
    } else {
        take_listed_joints(keys, settings);
    }
    if (!keys.radius) keys.radius = settings.skeleton.mean_bone_length() / 8;
    for (const SkeletonSettings::Traits& traits : traits_by_joint(keys, settings.skeleton)) {
        settings.limits.push_back(traits.limits);
        parts.radii.push_back(traits.radius.value_or(*keys.radius));
    }
    if (keys.markers)
        under_key("markers", [&] { parts.fit = fit_to_markers(*keys.markers, settings, notices); });
    if (settings.clip) keys.playback.fit_to(*settings.clip);
    settings.playback = keys.playback;
    if (parts.character) parts.character->playback = keys.playback;
    report_late_start(settings, notices);
    report_loop_seam(settings, notices);
    settings.placement = {keys.position, keys.rotation};
    for (const auto& [root, effector, offset, target, solver] : keys.ik) {
        const auto find = [&](const std::string& name, const std::string& key) {
            return find_joint(settings.skeleton.joints(), name,
                              item_key("ik", settings.effectors.size(), key));
        };
        settings.effectors.push_back(
            {find(root, "root"), find(effector, "effector"), offset, target, solver});
    }
    return parts;
}

}  // namespace sim::scene
