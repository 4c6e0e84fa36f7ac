#include "kernels/boids/path.hpp"

#include <algorithm>

namespace sim::boids {

Path::Path(const std::vector<Vec3>& points, bool closed) : distances_{0}, closed_(closed) {
    if (points.empty()) return;
    points_.push_back(points.front());
    const auto extend = [&](const Vec3& point) {
        const double reached = length() + distance(point, points_.back());
        if (reached == length()) return;
        points_.push_back(point);
        distances_.push_back(reached);
    };
    std::ranges::for_each(points, extend);
    if (closed) extend(points.front());
}

double Path::within_lap(double distance) const {
    return clamp(closed_ ? distance - floor(distance / length()) * length() : distance, 0.0, length());
}

std::size_t Path::segment_at(double distance) const {
    return std::upper_bound(distances_.begin() + 1, distances_.end() - 1, distance) - distances_.begin() - 1;
}

Vec3 Path::point_at(double distance) const {
    const double along = within_lap(distance);
    const std::size_t segment = segment_at(along);
    return mix(points_[segment], points_[segment + 1],
               (along - distances_[segment]) / (distances_[segment + 1] - distances_[segment]));
}

Vec3 Path::direction_at(double distance) const {
    const std::size_t segment = segment_at(within_lap(distance));
    return normalized(points_[segment + 1] - points_[segment]);
}

double Path::closest(const Vec3& point, double from, double to) const {
    double along = within_lap(from), left = min(to - from, length());
    double best = along, least = infinity;
    for (std::size_t segment = segment_at(along); left > 0;) {
        const Vec3 direction = normalized(points_[segment + 1] - points_[segment]);
        const Vec3 start = points_[segment] + direction * (along - distances_[segment]);
        const double stretch = min(left, distances_[segment + 1] - along);
        const double advance = clamp(dot(point - start, direction), 0.0, stretch);
        const double squared_gap = squared_length(point - start - direction * advance);
        if (squared_gap < least) {
            least = squared_gap;
            best = along + advance;
        }
        left -= stretch;
        if (++segment == points_.size() - 1) {
            if (!closed_) break;
            segment = 0;
        }
        along = distances_[segment];
    }
    return within_lap(best);
}

}  // namespace sim::boids
