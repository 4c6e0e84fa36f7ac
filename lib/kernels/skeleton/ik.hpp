// Inverse kinematics: turns joints, within their limits, so that the sum of the squared distances from some
// points of a skeleton to their targets is least.
#pragma once

#include "kernels/geometry/skeleton.hpp"
#include "kernels/skeleton/joint_limit.hpp"

namespace sim::skeleton {

struct IkSolver {
    enum class Method { jacobian, ccd };

    Method method = Method::jacobian;
    int iterations = 500;     ///< the most from one start
    double tolerance = 1e-6;  ///< m from the targets at which it stops
};

struct Goal {
    std::uint32_t joint = 0;
    Vec3 offset;  ///< m: the point that reaches, in the joint's axes
    Vec3 target;  ///< m, in the axes that the roots are in
};

/// Local poses, and what they make of the goals.
struct Stance {
    std::vector<Pose> local, poses;
    std::vector<Vec3> points;  ///< for each goal
    double miss = 0;           ///< m: the root of the sum of the squared distances to the targets
};

/// One problem. What it refers to outlives it.
class Reach {
public:
    /// A joint that turns, and the goals that it moves.
    struct Link {
        std::uint32_t joint;
        std::vector<std::uint32_t> goals;
    };

    /// With `roots_slide`, the roots among the joints that turn also move in any direction. `bone_length`
    /// scales the tolerances; it is the skeleton's mean unless that is a part of a larger one.
    Reach(const Skeleton& skeleton, std::span<const Limit> limits, std::span<const Goal> goals,
          const std::vector<bool>& turns, bool roots_slide = false, std::optional<double> bone_length = {});

    Stance stance(std::vector<Pose> local) const;

    /// Goes downhill from the stance.
    Stance descend(Stance start, const IkSolver& solver) const;
    /// The same, and if that misses, again from a few bent poses. A straight chain has no downhill toward
    /// a target on its line.
    Stance solve(Stance start, const IkSolver& solver) const;

private:
    /// Damped least squares (Wampler 1986; Nakamura and Hanafusa 1986), with Marquardt's choice of damping.
    Stance descend_by_jacobian(Stance now, const IkSolver& solver) const;
    std::optional<Stance> jacobian_step(const Stance& now, double damping) const;
    /// Cyclic coordinate descent (Wang and Chen 1991).
    Stance descend_by_ccd(Stance now, const IkSolver& solver) const;
    void turn_toward_targets(const Link& link, Stance& now) const;

    Stance bent(const Stance& start, double angle) const;
    Quat parent_rotation(const Link& link, const Stance& now) const;
    /// Σ lever × (target − point)
    Vec3 torque_on(const Link& link, const Stance& now) const;
    /// See `mobility`; this one is in the roots' axes.
    Mat3 ways_of(const Link& link, const Stance& now) const;
    /// The link's local rotation after a turn in the roots' axes, within its limit.
    Quat turned(const Link& link, const Stance& now, const Vec3& turn) const;
    bool slides(const Link& link) const { return roots_slide_ && !skeleton_[link.joint].parent; }
    /// Whether no point moved by enough to matter.
    static bool has_settled(const Stance& before, const Stance& after, const IkSolver& solver);

    const Skeleton& skeleton_;
    std::span<const Limit> limits_;
    std::span<const Goal> goals_;
    std::vector<Link> links_;  ///< parents first
    bool roots_slide_;
    double bone_length_;
};

}  // namespace sim::skeleton
