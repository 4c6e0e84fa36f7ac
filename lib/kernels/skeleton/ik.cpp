#include "kernels/skeleton/ik.hpp"

namespace sim::skeleton {

Reach::Reach(const Skeleton& skeleton, std::span<const Limit> limits, std::span<const Goal> goals,
             const std::vector<bool>& turns, bool roots_slide)
    : skeleton_(skeleton),
      limits_(limits),
      goals_(goals),
      roots_slide_(roots_slide),
      bone_length_(skeleton.mean_bone_length()) {
    std::vector<std::vector<std::uint32_t>> moved(skeleton.size());
    for (std::uint32_t goal = 0; goal < goals.size(); ++goal) {
        for (std::optional joint = goals[goal].joint; joint; joint = skeleton[*joint].parent)
            moved[*joint].push_back(goal);
    }
    for (const std::uint32_t joint : skeleton.order()) {
        if (turns[joint] && !moved[joint].empty()) links_.push_back({joint, std::move(moved[joint])});
    }
}

Stance Reach::stance(std::vector<Pose> local) const {
    Stance result{.poses = skeleton_.place(local)};
    result.local = std::move(local);
    double sum = 0;
    for (const Goal& goal : goals_) {
        result.points.push_back(result.poses[goal.joint].to_world(goal.offset));
        sum += squared_length(goal.target - result.points.back());
    }
    result.miss = sqrt(sum);
    return result;
}

Stance Reach::descend(Stance start, const IkSolver& solver) const {
    return solver.method == IkSolver::Method::ccd ? descend_by_ccd(std::move(start), solver)
                                                  : descend_by_jacobian(std::move(start), solver);
}

Stance Reach::solve(Stance start, const IkSolver& solver) const {
    // A gain smaller than this is not worth a jump to another pose.
    double least_gain = 1e-3 * bone_length_;
    const double first_miss = start.miss;
    Stance best = descend(std::move(start), solver);
    // But a straight chain that cannot even start toward a target so near has only a little way to bend.
    if (best.miss == first_miss && best.miss <= 2 * least_gain) least_gain = best.miss / 2;
    // No bend is a whole number of the solvers' longest turns, which could undo it exactly.
    for (const double angle : {0.23, -0.23, 1.07, -1.07}) {
        if (best.miss <= max(solver.tolerance, least_gain)) break;
        Stance other = descend(bent(best, angle), solver);
        if (other.miss < best.miss - least_gain) best = std::move(other);
    }
    return best;
}

Stance Reach::bent(const Stance& start, double angle) const {
    std::vector<Pose> local = start.local;
    for (const Link& link : links_) {
        const Vec3 lever = start.points[link.goals.back()] - start.poses[link.joint].position;
        if (lever == Vec3{}) continue;
        const auto* hinge = std::get_if<Hinge>(&limits_[link.joint]);
        const Vec3 axis = hinge != nullptr ? rotate(parent_rotation(link, start), hinge->axis)
                                           : any_perpendicular(normalized(lever));
        local[link.joint].rotation = turned(link, start, axis * angle);
    }
    return stance(std::move(local));
}

Quat Reach::parent_rotation(const Link& link, const Stance& now) const {
    const std::optional<std::uint32_t>& parent = skeleton_[link.joint].parent;
    return parent ? now.poses[*parent].rotation : Quat{};
}

Vec3 Reach::torque_on(const Link& link, const Stance& now) const {
    Vec3 torque;
    for (const std::uint32_t goal : link.goals) {
        const Vec3& point = now.points[goal];
        torque += cross(point - now.poses[link.joint].position, goals_[goal].target - point);
    }
    return torque;
}

Mat3 Reach::ways_of(const Link& link, const Stance& now) const {
    const Limit& limit = limits_[link.joint];
    if (std::holds_alternative<Unlimited>(limit)) return Mat3::identity();
    const Mat3 axes = to_matrix(parent_rotation(link, now));
    return axes * mobility(limit, now.local[link.joint].rotation, torque_on(link, now) * axes) *
           transpose(axes);
}

Quat Reach::turned(const Link& link, const Stance& now, const Vec3& turn) const {
    const Quat change = from_rotation_vector(rotate(inverse(parent_rotation(link, now)), turn));
    return limited(limits_[link.joint], normalized(change * now.local[link.joint].rotation));
}

bool Reach::has_settled(const Stance& before, const Stance& after, const IkSolver& solver) {
    for (std::size_t goal = 0; goal < before.points.size(); ++goal) {
        if (distance(before.points[goal], after.points[goal]) > solver.tolerance / 100) return false;
    }
    return true;
}

}  // namespace sim::skeleton
