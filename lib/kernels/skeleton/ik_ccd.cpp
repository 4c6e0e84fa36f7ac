// Each joint in turn, from the last to the first, turns so as to bring its goals nearest to their targets.
#include "kernels/math/functions.hpp"
#include "kernels/skeleton/ik.hpp"

namespace sim::skeleton {
namespace {

/// rad. Unchecked, the last joints would curl up before the first ones get a turn.
constexpr double longest_ccd_turn = 0.1;

}  // namespace

void Reach::turn_toward_targets(const Link& link, Stance& now) const {
    const Vec3 pivot = now.poses[link.joint].position, torque = ways_of(link, now) * torque_on(link, now);
    const Vec3 axis = normalized(torque);
    double agreement = 0;
    for (const std::uint32_t goal : link.goals) {
        const Vec3 lever = now.points[goal] - pivot, wanted = goals_[goal].target - pivot;
        agreement += dot(lever, wanted) - dot(lever, axis) * dot(wanted, axis);
    }
    // A goal that lies on the joint, or on its hinge, has only rounding for a lever.
    if (length(torque) < 1e-14 * square(bone_length_)) return;
    const double angle = min(math::atan2(length(torque), agreement), longest_ccd_turn);
    const Quat rotation = turned(link, now, axis * angle), parent = parent_rotation(link, now);
    const Quat change = parent * rotation * inverse(parent * now.local[link.joint].rotation);
    const auto moved = [&](std::uint32_t goal) { return pivot + rotate(change, now.points[goal] - pivot); };

    double gain = 0;  // a limit may have spoiled it
    for (const std::uint32_t goal : link.goals)
        gain +=
            dot(goals_[goal].target - (now.points[goal] + moved(goal)) / 2, moved(goal) - now.points[goal]);
    if (gain <= 0) return;
    now.local[link.joint].rotation = rotation;
    for (const std::uint32_t goal : link.goals) now.points[goal] = moved(goal);
}

Stance Reach::descend_by_ccd(Stance now, const IkSolver& solver) const {
    for (int iteration = 0; iteration < solver.iterations && now.miss > solver.tolerance; ++iteration) {
        // The poses of the joints that are still to turn do not depend on those that have.
        Stance next = now;
        for (std::size_t link = links_.size(); link-- > 0;) turn_toward_targets(links_[link], next);
        next = stance(std::move(next.local));
        const bool is_last = has_settled(now, next, solver);
        now = std::move(next);
        if (is_last) break;
    }
    return now;
}

}  // namespace sim::skeleton
