// One skeleton as a BVH file.
#include "export/exporters.hpp"
#include "formats/exports/bvh_writer.hpp"
#include "kernels/core/errors.hpp"
#include "recording/output.hpp"
#include "recording/recording.hpp"

namespace sim::exports {
namespace {

skeleton::Skeleton recorded_skeleton(const Recording& recording, const RecordedObject& object) {
    try {
        return skeleton::Skeleton(object.presentation.joints);
    } catch (const InvalidSetting& error) {
        throw InputError(recording.folder().manifest_file().string() + ": " + error.what());
    }
}

}  // namespace

void export_motion_capture(const ExportJob& job) {
    const RecordedObject& object = *job.objects.front();
    const skeleton::Skeleton skeleton = recorded_skeleton(job.recording, object);
    const EvenFrames even(job, Files::tables);
    skeleton::Clip clip;
    for (const int frame : even.frames) {
        const std::vector<Pose> poses = poses_in(job.recording.table(object, frame));
        if (poses.size() != skeleton.size()) {
            throw InputError(job.recording.folder().frames_folder(object.name).string() + ": frame " +
                             std::to_string(frame) + " does not have a pose for each joint");
        }
        clip.times.push_back(job.recording.time(frame));
        for (std::size_t joint = 0; joint < poses.size(); ++joint) {
            const std::optional<std::uint32_t>& parent = skeleton[joint].parent;
            clip.poses.push_back(parent ? inverse(poses[*parent]) * poses[joint] : poses[joint]);
        }
    }
    write_output(job.out, formats::format_bvh(skeleton, clip, job.recording.time(even.interval)));
}

}  // namespace sim::exports
