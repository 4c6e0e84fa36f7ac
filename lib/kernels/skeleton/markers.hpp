// The measured paths of markers, and how they are cleaned.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/math/vector.hpp"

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

}  // namespace sim::skeleton
