// One function for each kind of export.
#pragma once

#include "recording/recording.hpp"

namespace sim::exports {

using namespace recording;

struct ExportJob {
    const Recording& recording;
    ObjectList objects;  ///< never none, and exactly one for the formats that hold one
    std::filesystem::path out;
    Notify notify;
    std::optional<std::string> level;  ///< the one to take of a building
};

void export_gltf(const ExportJob& job);
void export_usd(const ExportJob& job);
/// The grids go into the folder NAME_frames, beside NAME.pvd.
void export_series(const ExportJob& job);
/// The mesh that goes with NAME.pc2 is NAME_base.obj.
void export_point_cache(const ExportJob& job);
void export_motion_capture(const ExportJob& job);
void export_trajectories(const ExportJob& job);
void export_long_table(const ExportJob& job);
void export_arrays(const ExportJob& job);
void export_sweep_arrays(const formats::SweepFolder& folder, const std::filesystem::path& out,
                         const std::vector<std::string>& object_names, Notify notify);

/// The objects named, in the run's order; all of them if no name is given.
ObjectList named_objects(const Recording& recording, const std::vector<std::string>& names);

/// Frames at one interval, for formats that give no time to each.
struct EvenFrames {
    /// The last frame of a run with --every may come early. It is left out, with a notice.
    EvenFrames(const ExportJob& job, Files files);

    std::vector<int> frames;
    int interval = 1;
};

}  // namespace sim::exports
