#include "scene/objects/motion_statistics.hpp"

#include <cassert>

namespace sim::scene {

PlaceSums PlaceSums::joined(PlaceSums first, const PlaceSums& second) {
    if (first.count_ == 0) return second;
    if (second.count_ == 0) return first;
    // Each of the second's offsets grows by `shift`, and (offset + shift)² = offset² + shift (2 offset +
    // shift).
    const Vec3 shift = second.origin_ - first.origin_;
    first.count_ += second.count_;
    first.offsets_ += second.offsets_ + shift * second.count_;
    first.squares_ += second.squares_ + scaled(shift, second.offsets_ * 2.0 + shift * second.count_);
    first.signature_ += second.signature_;
    return first;
}

void PlaceSums::append_to(StatisticsRow& row, int axes) const {
    assert(axes == 2 || axes == 3);
    const auto append = [&](std::string name, double value) {
        row.push_back({std::move(name), count_ > 0 ? std::optional(value) : std::nullopt});
    };
    const double count = max(count_, 1.0);
    const Vec3 mean = offsets_ / count, variance = squares_ / count - scaled(mean, mean);
    for (int axis = 0; axis < axes; ++axis)
        append(std::string("centroid_") + "xyz"[axis], origin_[axis] + mean[axis]);
    for (int axis = 0; axis < axes; ++axis)
        append(std::string("spread_") + "xyz"[axis], sqrt(max(variance[axis], 0.0)));
    append("position_signature", signature_ / sqrt(count));
}

void append_poses(StatisticsRow& row, std::span<const Pose> poses) {
    append_places(row, poses.size(), [&](std::size_t id) { return poses[id].position; });
    // A weighted sum of the matrix's entries, so a quaternion and its negation give the same.
    const auto term = [&](Random& random, std::size_t id) {
        const Vec3 left = signature_vector(random), right = signature_vector(random);
        return dot(left, rotate(poses[id].rotation, right));
    };
    row.push_back({"rotation_signature", signature_of(poses.size(), term)});
}

}  // namespace sim::scene
