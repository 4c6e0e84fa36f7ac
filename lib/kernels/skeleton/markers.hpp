// Motion from markers. Their measured paths are smoothed, and short gaps filled. Then at each frame the whole
// skeleton is posed so that the sum of the squared distances to them is least (Lu and O'Connor 1999, "Bone
// position estimation from skin marker co-ordinates using global optimisation with joint constraints").
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/math/vector.hpp"
#include "kernels/skeleton/clip.hpp"
#include "kernels/skeleton/joint_limit.hpp"

namespace sim::skeleton {

/// m at each frame; none where the marker was hidden.
using Trajectory = std::vector<std::optional<Vec3>>;

struct Markers {
    std::vector<double> times;  ///< s: at least one, rising from 0
    std::vector<std::string> names;
    std::vector<Trajectory> trajectories;  ///< for each name
};

/// Replaces each position by that of a parabola fitted to its neighbours, with Gaussian weights whose
/// deviation is `width` seconds. That adds no lag, and keeps a constant acceleration as it is.
Trajectory smoothed(const Trajectory& path, std::span<const double> times, double width);

/// Bridges each gap of up to `longest` seconds with the cubic that has the positions and the velocities of
/// its ends. Gaps at the start and the end stay.
Trajectory with_gaps_filled(const Trajectory& path, std::span<const double> times, double longest);

/// Where a marker sits on the skeleton.
struct Attachment {
    std::uint32_t marker = 0;
    std::uint32_t joint = 0;
    Vec3 offset;  ///< m, in the joint's axes
};

struct MarkerCleaning {
    double smoothing = 0;      ///< s; see `smoothed`
    double longest_gap = 0.5;  ///< s; during a longer one the marker is done without
};

/// The distances from markers as they were measured, neither smoothed nor filled in, to their places on the
/// fitted skeleton.
struct Residual {
    std::size_t count = 0;
    double sum_of_squares = 0;  ///< m²
    double largest = 0;         ///< m

    void add(double distance) {
        *this = {count + 1, sum_of_squares + square(distance), max(largest, distance)};
    }
    std::optional<double> root_mean_square() const {
        return count == 0 ? std::nullopt : std::optional(sqrt(sum_of_squares / static_cast<double>(count)));
    }
};

struct MarkerFit {
    Clip clip;
    Residual whole;
    std::vector<Residual> by_frame, by_attachment;
    std::size_t filled = 0;  ///< positions that were made up for gaps
};

MarkerFit fit_markers(const Skeleton& skeleton, std::span<const Limit> limits, const Markers& markers,
                      std::span<const Attachment> attachments, const MarkerCleaning& cleaning);

/// Gives each bone that has a marker on both of its joints their median distance for its length.
Skeleton with_measured_lengths(const Skeleton& skeleton, const Markers& markers,
                               std::span<const Attachment> attachments);

}  // namespace sim::skeleton
