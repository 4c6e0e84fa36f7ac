// A tree of joints, and forward kinematics. A joint's *local* pose is in its parent's axes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/math/rotation.hpp"
#include "kernels/math/vector.hpp"

namespace sim::skeleton {

/// One joint of a skeleton at rest, where every rotation is zero.
struct Joint {
    std::string name;
    std::optional<std::uint32_t> parent;  ///< none for a root
    Vec3 offset;                          ///< m from the parent, in its axes
    std::optional<Vec3> tip;              ///< m to the end of a last bone, in the joint's own axes
};

/// A bone runs from a joint, which carries it, to one of its children or to its tip.
struct Bone {
    std::uint32_t joint = 0;
    std::optional<std::uint32_t> child;
};

class Skeleton {
public:
    Skeleton() = default;
    /// A parent may come after its child. Throws InvalidSetting at "N.parent" if parents form a ring.
    explicit Skeleton(std::vector<Joint> joints);

    std::size_t size() const { return joints_.size(); }
    const Joint& operator[](std::size_t joint) const { return joints_[joint]; }
    const std::vector<Joint>& joints() const { return joints_; }
    /// Depth first, so each joint comes after its parent; brothers and sisters in the order given.
    std::span<const std::uint32_t> order() const { return order_; }

    /// Whether `joint` is `ancestor`, or moves with it.
    bool descends_from(std::uint32_t joint, std::uint32_t ancestor) const;

    /// The local poses at rest.
    std::vector<Pose> rest() const;
    /// The poses of the joints, with the roots in the axes of `placement`.
    std::vector<Pose> place(std::span<const Pose> local, const Pose& placement = {}) const;

    /// Some may have no length.
    std::vector<Bone> bones() const;
    Vec3 end_of(const Bone& bone, std::span<const Pose> poses) const;
    /// m, of the bones that have a length at rest; 1 if none has.
    double mean_bone_length() const;
    /// The way that a joint points at rest: to the middle of its bones, else on from its parent, else up.
    Vec3 direction_of(std::uint32_t joint) const;

private:
    std::vector<Joint> joints_;
    std::vector<std::uint32_t> order_;
};

}  // namespace sim::skeleton
