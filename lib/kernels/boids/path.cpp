#include "kernels/boids/path.hpp"

#include <algorithm>
#include <utility>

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
    std::vector<Bounds> bounds;
    for (std::size_t end = 1; end < points_.size(); ++end)
        bounds.push_back({min(points_[end - 1], points_[end]), max(points_[end - 1], points_[end])});
    segments_ = Bvh(bounds);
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

Path::Foot Path::foot_on(std::size_t segment, double along, double stretch, const Vec3& point) const {
    const Vec3 direction = normalized(points_[segment + 1] - points_[segment]);
    const Vec3 start = points_[segment] + direction * (along - distances_[segment]);
    const double advance = clamp(dot(point - start, direction), 0.0, stretch);
    return {squared_length(point - start - direction * advance), along + advance};
}

double Path::closest(const Vec3& point) const {
    Foot best;
    std::uint32_t best_segment = 0;
    double squared_reach = infinity;
    segments_.for_each_within(point, squared_reach, [&](std::uint32_t segment) {
        const Foot foot =
            foot_on(segment, distances_[segment], distances_[segment + 1] - distances_[segment], point);
        if (!(std::pair(foot.squared_gap, segment) < std::pair(best.squared_gap, best_segment))) return;
        best = foot;
        best_segment = segment;
        // Rounding may put an equally close segment's bounds a little farther.
        squared_reach = square(sqrt(best.squared_gap) + 1e-12 * (sim::length(point) + length()));
    });
    return within_lap(best.distance);
}

double Path::closest(const Vec3& point, double from, double to) const {
    double along = within_lap(from), left = min(to - from, length());
    Foot best{.distance = along};
    for (std::size_t segment = segment_at(along); left > 0;) {
        const double stretch = min(left, distances_[segment + 1] - along);
        const Foot foot = foot_on(segment, along, stretch, point);
        if (foot.squared_gap < best.squared_gap) best = foot;
        left -= stretch;
        if (++segment == points_.size() - 1) {
            if (!closed_) break;
            segment = 0;
        }
        along = distances_[segment];
    }
    return within_lap(best.distance);
}

}  // namespace sim::boids
