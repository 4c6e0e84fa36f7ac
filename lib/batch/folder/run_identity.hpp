// What a run is going to be, and whether a folder's earlier run is of the same scene.
#pragma once

#include <map>
#include <string>

#include "batch/folder/frame_writer.hpp"
#include "batch/folder/user_files.hpp"
#include "formats/run/manifest.hpp"
#include "scene/world.hpp"

namespace sim::batch {

struct RunIdentity {
    formats::Manifest manifest;  ///< as it is before frame 0
    std::string resolved_text;
    int frames = 0;
    std::map<std::string, FrameSchedule> schedules;                 ///< by object
    std::set<std::pair<std::string, formats::ReportName>> reports;  ///< with their objects
    InputFiles inputs;
};

RunIdentity identify(scene::World& world);

/// The hash that a manifest keeps as `scene_hash`.
std::string hash_of_scene(std::string_view resolved_text);

/// Whether the keys are the user's and not the version's, as in `objects` or a crowd's `groups`.
bool is_list_of_names(const formats::Json& value);

/// The first difference between two resolved scenes, apart from their lengths: "objects.ball.friction was 0.5
/// and is 0.3". Empty if there is no change.
std::string first_change(const formats::Json& before, const std::string& now);

/// The first change where another version may have resolved `before`. That version may lack keys or have
/// others, and may make other automatic choices or tune a solver otherwise; none of that counts, unless
/// `source` gives the key.
std::string first_change_across_versions(const formats::Json& before, const std::string& now,
                                         const scene::Source& source);

}  // namespace sim::batch
