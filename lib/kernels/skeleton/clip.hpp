// Recorded motion, and how it is played by time.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kernels/geometry/skeleton.hpp"

namespace sim::skeleton {

struct Clip {
    std::vector<double> times;  ///< s of each frame: at least one, rising from 0
    std::vector<Pose> poses;    ///< local; those of all joints, frame after frame
    /// Gives the local poses at any time, in place of `poses`, for a clip that is not straight between
    /// frames.
    std::function<std::vector<Pose>(double time)> curves;

    double duration() const { return times.back(); }
    std::span<const Pose> frame(std::size_t index) const {
        const std::size_t joints = poses.size() / times.size();
        return std::span(poses).subspan(index * joints, joints);
    }
    std::size_t nearest_frame(double time) const;

    /// Straight between the frames' positions, and along the shorter arc between their rotations. It holds
    /// its ends.
    std::vector<Pose> at(double time) const;
};

/// Times are the clip's, in seconds.
struct Loop {
    double from = 0;
    std::optional<double> to;  ///< the clip's end if left out
    double blend = 0;          ///< over this last part of a round, the pose is led to that at `from`
    bool travel = true;        ///< each round starts where on the ground the last one ended
};

struct Playback {
    double start = 0;  ///< s into the clip at time 0
    std::optional<Loop> loop;

    /// Fills in the loop's end. Throws InvalidSetting for a loop that does not fit the clip.
    void fit_to(const Clip& clip);

    /// How often the loop has been gone round.
    double rounds_at(double time) const;
    double clip_time(double time) const;
    std::vector<Pose> poses_at(double time, const Clip& clip, const Skeleton& skeleton) const;
};

}  // namespace sim::skeleton
