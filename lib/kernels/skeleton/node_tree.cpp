#include "kernels/skeleton/node_tree.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/math/cubics.hpp"

namespace sim::skeleton {
namespace {

/// A mirror is a half turn about its normal times −1, and so are two mirrors without the −1. That factor
/// commutes with every rotation, so the half turn alone keeps the nodes below turning the right way.
Quat half_turn_in(const Mat3& stretch) {
    const bool x = stretch.x.x < 0, y = stretch.y.y < 0, z = stretch.z.z < 0;
    if (x == y && y == z) return {};
    return {0, {double(y == z), double(x == z), double(x == y)}};
}

}  // namespace

Quat Channel::at(double time) const {
    const bool is_cubic = interpolation == Interpolation::cubic;
    assert(!times.empty() && values.size() == times.size() * (is_cubic ? 3 : 1));
    const auto value = [&](std::size_t key) { return values[is_cubic ? 3 * key + 1 : key]; };
    // In the keys' own precision, or a step at 0.1 s would come a frame late.
    const std::size_t next = std::ranges::upper_bound(times, static_cast<float>(time)) - times.begin();
    if (next == 0) return value(0);
    if (next == times.size() || interpolation == Interpolation::step) return value(next - 1);

    const Quat from = value(next - 1), to = value(next), chord = to + from * -1.0;
    const double span = double{times[next]} - times[next - 1];
    const double t = clamp((time - times[next - 1]) / span, 0.0, 1.0);
    if (!is_cubic) return property == Property::rotation ? slerp(from, to, t) : from + chord * t;
    const Quat leaving = values[3 * next - 1] * span + chord * -1.0,
               arriving = values[3 * next] * span + chord * -1.0;
    return from + chord * t +
           Quat{hermite_bulge(leaving.w, arriving.w, t), hermite_bulge(leaving.v, arriving.v, t)};
}

std::vector<PlacedNode> NodeTree::place(std::span<const Channel> channels, double time) const {
    std::vector<NodeTransform> local = rest;
    for (const Channel& channel : channels) {
        const Quat value = channel.at(time);
        NodeTransform& own = local[channel.node];
        switch (channel.property) {
            case Channel::Property::translation: own.pose.position = value.v; break;
            case Channel::Property::rotation: own.pose.rotation = normalized(value); break;
            case Channel::Property::scale: own.stretch = Mat3::diagonal(value.v); break;
        }
    }
    std::vector<PlacedNode> placed(local.size());
    for (const std::uint32_t node : hierarchy.order()) {
        const auto& [pose, stretch] = local[node];
        const std::optional<std::uint32_t>& parent = hierarchy[node].parent;
        const PlacedNode above = parent ? placed[*parent] : PlacedNode{};
        placed[node] = {above.matrix * to_affine(pose) * Affine{stretch},
                        above.rotation * pose.rotation * half_turn_in(stretch)};
    }
    return placed;
}

NodeSkeleton::NodeSkeleton(NodeTree tree, std::vector<std::uint32_t> joint_nodes)
    : tree_(std::move(tree)),
      joint_nodes_(std::move(joint_nodes)),
      carriers_(tree_.rest.size()),
      rest_(tree_.place()) {
    assert(!joint_nodes_.empty());
    for (std::uint32_t joint = 0; joint < joint_nodes_.size(); ++joint)
        carriers_[joint_nodes_[joint]] = joint;
    for (const std::uint32_t node : tree_.hierarchy.order()) {
        const std::optional<std::uint32_t>& parent = tree_.hierarchy[node].parent;
        if (parent && !carriers_[node]) carriers_[node] = carriers_[*parent];
    }
    while (parent_of(first_root_)) ++first_root_;
}

std::optional<std::uint32_t> NodeSkeleton::parent_of(std::uint32_t joint) const {
    const std::optional<std::uint32_t>& above = tree_.hierarchy[joint_nodes_[joint]].parent;
    return above ? carriers_[*above] : std::nullopt;
}

std::vector<Pose> NodeSkeleton::joint_poses(std::span<const PlacedNode> nodes) const {
    std::vector<Pose> poses;
    for (const std::uint32_t node : joint_nodes_)
        poses.push_back(
            {nodes[node].matrix.translation, nodes[node].rotation * inverse(rest_[node].rotation)});
    return poses;
}

std::vector<Joint> NodeSkeleton::joints(double scale) const {
    const std::vector<Pose> rest = joint_poses(rest_);
    std::vector<Joint> all;
    for (std::uint32_t joint = 0; joint < rest.size(); ++joint) {
        const std::optional<std::uint32_t> parent = parent_of(joint);
        const Vec3 offset = rest[joint].position - (parent ? rest[*parent].position : Vec3{});
        all.push_back({tree_.hierarchy[joint_nodes_[joint]].name, parent, offset * scale});
    }
    return all;
}

std::vector<Pose> NodeSkeleton::local_poses(std::span<const Channel> channels, double time,
                                            double scale) const {
    const std::vector<Pose> poses = joint_poses(tree_.place(channels, time));
    std::vector<Pose> local = poses;
    for (std::uint32_t joint = 0; joint < poses.size(); ++joint) {
        if (const auto parent = parent_of(joint)) local[joint] = inverse(poses[*parent]) * poses[joint];
        local[joint].position *= scale;
    }
    return local;
}

std::vector<Affine> NodeSkeleton::residuals(std::span<const Channel> channels, double time) const {
    const std::vector<PlacedNode> nodes = tree_.place(channels, time);
    const std::vector<Pose> poses = joint_poses(nodes);
    std::vector<Affine> all;
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        const std::uint32_t joint = carrier_of(node);
        const Pose at_rest{rest_[joint_nodes_[joint]].matrix.translation};
        all.push_back(to_affine(at_rest * inverse(poses[joint])) * nodes[node].matrix);
    }
    return all;
}

}  // namespace sim::skeleton
