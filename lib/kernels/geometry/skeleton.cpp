#include "kernels/geometry/skeleton.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/core/errors.hpp"

namespace sim::skeleton {

Skeleton::Skeleton(std::vector<Joint> joints) : joints_(std::move(joints)) {
    std::vector<std::vector<std::uint32_t>> children(size());
    std::vector<std::uint32_t> pending;
    for (auto joint = static_cast<std::uint32_t>(size()); joint-- > 0;)
        (joints_[joint].parent ? children[*joints_[joint].parent] : pending).push_back(joint);
    std::vector<bool> is_reached(size());
    while (!pending.empty()) {
        const std::uint32_t joint = order_.emplace_back(pending.back());
        is_reached[joint] = true;
        pending.pop_back();
        pending.insert(pending.end(), children[joint].begin(), children[joint].end());
    }
    if (order_.size() == size()) return;
    // Any joint that no root leads to hangs from a ring.
    std::size_t joint = std::find(is_reached.begin(), is_reached.end(), false) - is_reached.begin();
    for (std::size_t climbed = 0; climbed < size(); ++climbed) joint = *joints_[joint].parent;
    throw InvalidSetting(std::to_string(joint) + ".parent",
                         '"' + joints_[joint].name + "\" is its own ancestor");
}

bool Skeleton::descends_from(std::uint32_t joint, std::uint32_t ancestor) const {
    while (joint != ancestor && joints_[joint].parent) joint = *joints_[joint].parent;
    return joint == ancestor;
}

std::vector<Pose> Skeleton::rest() const {
    std::vector<Pose> local(size());
    for (std::size_t joint = 0; joint < size(); ++joint) local[joint].position = joints_[joint].offset;
    return local;
}

std::vector<Pose> Skeleton::place(std::span<const Pose> local, const Pose& placement) const {
    assert(local.size() == size());
    std::vector<Pose> poses(size());
    for (const std::uint32_t joint : order_) {
        const std::optional<std::uint32_t>& parent = joints_[joint].parent;
        poses[joint] = (parent ? poses[*parent] : placement) * local[joint];
    }
    return poses;
}

std::vector<Bone> Skeleton::bones() const {
    std::vector<Bone> bones;
    for (std::uint32_t joint = 0; joint < size(); ++joint) {
        if (joints_[joint].parent) bones.push_back({*joints_[joint].parent, joint});
        if (joints_[joint].tip) bones.push_back({joint});
    }
    return bones;
}

Vec3 Skeleton::end_of(const Bone& bone, std::span<const Pose> poses) const {
    return bone.child ? poses[*bone.child].position : poses[bone.joint].to_world(*joints_[bone.joint].tip);
}

double Skeleton::mean_bone_length() const {
    double sum = 0, count = 0;
    for (const Bone& bone : bones()) {
        const double own = length(bone.child ? joints_[*bone.child].offset : *joints_[bone.joint].tip);
        sum += own;
        count += own > 0 ? 1 : 0;
    }
    return count > 0 ? sum / count : 1;
}

Vec3 Skeleton::direction_of(std::uint32_t joint) const {
    Vec3 way = joints_[joint].tip.value_or(Vec3{});
    for (const Joint& other : joints_) {
        if (other.parent == joint) way += other.offset;
    }
    if (way == Vec3{} && joints_[joint].parent) way = joints_[joint].offset;
    return way == Vec3{} ? Vec3{0, 1, 0} : normalized(way);
}

}  // namespace sim::skeleton
