// A character as glTF has it: a tree of nodes that turn and scale, curves that animate them, and the skeleton
// that some of them make.
#pragma once

#include "kernels/geometry/skeleton.hpp"
#include "kernels/math/affine.hpp"

namespace sim::skeleton {

/// A node's placement in its parent's axes: the stretch, and then the pose.
struct NodeTransform {
    Pose pose;
    Mat3 stretch = Mat3::identity();
};

/// The keys of one property of one node. It holds its ends.
struct Channel {
    enum class Property { translation, rotation, scale };
    enum class Interpolation { step, linear, cubic };

    std::uint32_t node = 0;
    Property property = Property::translation;
    Interpolation interpolation = Interpolation::linear;
    std::vector<float> times;  ///< s: at least one, and never falling
    /// A vector has w = 0. A cubic key has three values: the slope before it, its own, and the slope after.
    std::vector<Quat> values;

    Quat at(double time) const;
};

struct PlacedNode {
    Affine matrix;
    Quat rotation;  ///< the matrix without the nodes' scales, but for half turns that their signs make
};

struct NodeTree {
    Skeleton hierarchy;  ///< has the names and the parents
    std::vector<NodeTransform> rest;

    /// Gives each node in the axes of the whole. What no channel animates is at rest.
    std::vector<PlacedNode> place(std::span<const Channel> channels = {}, double time = 0) const;
};

/// Some nodes of a tree as a Skeleton, whose joints are rigid and have no rotation at rest. Each joint is
/// where its node is, and turns as the node has turned since rest. What else the nodes do is left to a skin.
class NodeSkeleton {
public:
    NodeSkeleton() = default;
    /// There is at least one joint, and no node is named twice.
    NodeSkeleton(NodeTree tree, std::vector<std::uint32_t> joint_nodes);

    /// The nearest joint at or above a node, or else a root.
    std::uint32_t carrier_of(std::uint32_t node) const { return carriers_[node].value_or(first_root_); }

    // `scale` is the metres in a unit of the tree.
    std::vector<Joint> joints(double scale) const;
    std::vector<Pose> local_poses(std::span<const Channel> channels, double time, double scale) const;

    /// Gives each node's matrix with the rigid motion of its carrier undone. It differs from that at rest
    /// only where a scale, or a node that is no joint, is animated.
    std::vector<Affine> residuals(std::span<const Channel> channels, double time) const;

private:
    std::vector<Pose> joint_poses(std::span<const PlacedNode> nodes) const;
    std::optional<std::uint32_t> parent_of(std::uint32_t joint) const;

    NodeTree tree_;
    std::vector<std::uint32_t> joint_nodes_;
    std::vector<std::optional<std::uint32_t>> carriers_;  ///< for each node
    std::uint32_t first_root_ = 0;
    std::vector<PlacedNode> rest_;  ///< for each node
};

}  // namespace sim::skeleton
