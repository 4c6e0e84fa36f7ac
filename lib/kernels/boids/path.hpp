// A line through points, measured by the distance along it.
#pragma once

#include <vector>

#include "kernels/geometry/search/bvh.hpp"
#include "kernels/math/vector.hpp"

namespace sim::boids {

class Path {
public:
    Path() = default;
    /// Repeated points are dropped. If all are the same, the length is 0 and nothing else may be asked.
    Path(const std::vector<Vec3>& points, bool closed);

    double length() const { return distances_.back(); }

    /// A closed path repeats, and an open one stays at its end.
    Vec3 point_at(double distance) const;
    Vec3 direction_at(double distance) const;

    /// The distance, within the first lap, at which the stretch from `from` to `to` comes closest to `point`.
    double closest(const Vec3& point, double from, double to) const;
    /// The same for the whole path. Of equally close places it gives the first.
    double closest(const Vec3& point) const;

private:
    struct Foot {
        double squared_gap = infinity;  ///< m² from the point
        double distance = 0;            ///< m along the path
    };

    /// The closest place of a segment, within `stretch` from the distance `along`.
    Foot foot_on(std::size_t segment, double along, double stretch, const Vec3& point) const;
    double within_lap(double distance) const;
    std::size_t segment_at(double distance) const;

    std::vector<Vec3> points_;       ///< of a closed path, the first is also the last
    std::vector<double> distances_;  ///< m to each point
    Bvh segments_;
    bool closed_ = false;
};

}  // namespace sim::boids
