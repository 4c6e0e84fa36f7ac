// Each step turns the joints by Jᵀ(JJᵀ + λ²I)⁻¹e. A joint turns about any axis that its limit leaves open, so
// its columns of J are lever × axis, and no Euler angles can lock.
// Each joint in turn, from the last to the first, turns so as to bring its goals nearest to their targets.
#include "kernels/skeleton/ik.hpp"

#include <cassert>

#include "kernels/math/dense.hpp"
#include "kernels/math/functions.hpp"

namespace sim::skeleton {
namespace {

/// rad. J holds for small turns only, and short steps lead to the solution that is nearest.
constexpr double longest_jacobian_turn = 0.3;

/// rad. Unchecked, the last joints would curl up before the first ones get a turn.
constexpr double longest_ccd_turn = 0.1;

}  // namespace

Reach::Reach(const Skeleton& skeleton, std::span<const Limit> limits, std::span<const Goal> goals,
             const std::vector<bool>& turns, bool roots_slide, std::optional<double> bone_length)
    : skeleton_(skeleton),
      limits_(limits),
      goals_(goals),
      roots_slide_(roots_slide),
      bone_length_(bone_length ? *bone_length : skeleton.mean_bone_length()) {
    assert(limits.size() == skeleton.size() && turns.size() == skeleton.size());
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

// Turning a joint by ω moves a point by ω × lever, so the joint's columns of the Jacobian J are −[lever]×,
// times the projection P onto the axes that its limit leaves open. No Euler angles can lock. The step that
// makes ‖JΔθ − e‖² + λ²‖Δθ‖² least, for the errors e, is Δθ = Jᵀf with (JJᵀ + λ²I) f = e. That system has
// three rows for each goal however many joints there are, and f acts as a force at each goal: a joint turns
// by its torque, P Σ lever × f.
std::optional<Stance> Reach::jacobian_step(const Stance& now, double damping) const {
    const std::size_t size = 3 * goals_.size();
    std::vector<double> matrix(size * size), forces(size);
    for (std::size_t row = 0; row < size; ++row) {
        matrix[row * size + row] = damping;
        forces[row] = (goals_[row / 3].target - now.points[row / 3])[static_cast<int>(row % 3)];
    }
    // Sliding by a few bones costs as much as turning by a radian.
    const double slide = 10 * square(bone_length_);
    std::vector<Mat3> ways;
    for (const Link& link : links_) {
        ways.push_back(ways_of(link, now));
        const auto lever = [&](std::uint32_t goal) {
            return now.points[goal] - now.poses[link.joint].position;
        };
        for (const std::uint32_t one : link.goals) {
            const Mat3 left = cross_matrix(lever(one)) * ways.back();
            for (const std::uint32_t other : link.goals) {
                if (other > one) break;
                for (int axis = 0; axis < 3; ++axis) {
                    Vec3 entries = cross(lever(other), left[axis]);
                    if (slides(link)) entries[axis] += slide;
                    for (int k = 0; k < 3; ++k) matrix[(3 * one + axis) * size + 3 * other + k] += entries[k];
                }
            }
        }
    }
    if (!solve_positive_definite(matrix, forces)) return std::nullopt;

    std::vector<Vec3> turns(links_.size()), shifts(links_.size());
    double longest = longest_jacobian_turn;
    for (std::size_t index = 0; index < links_.size(); ++index) {
        const Link& link = links_[index];
        for (const std::size_t goal : link.goals) {
            const Vec3 force{forces[3 * goal], forces[3 * goal + 1], forces[3 * goal + 2]};
            turns[index] += ways[index] * cross(now.points[goal] - now.poses[link.joint].position, force);
            if (slides(link)) shifts[index] += force * slide;
        }
        longest = max(longest, length(turns[index]));
    }
    const double share = longest_jacobian_turn / longest;
    std::vector<Pose> local = now.local;
    for (std::size_t index = 0; index < links_.size(); ++index) {
        Pose& pose = local[links_[index].joint];
        pose = {pose.position + shifts[index] * share, turned(links_[index], now, turns[index] * share)};
    }
    return stance(std::move(local));
}

// Damping starts at the scale of the error, which keeps steps short far from the targets and near singular
// poses. It falls after a step that helps, toward Gauss–Newton's fast convergence, and rises after one that
// does not.
Stance Reach::descend_by_jacobian(Stance now, const IkSolver& solver) const {
    const double least_damping = 1e-9 * square(bone_length_);
    double damping = square(now.miss) / 2;
    for (int iteration = 0; iteration < solver.iterations && now.miss > solver.tolerance; ++iteration) {
        damping = max(damping, least_damping);
        std::optional<Stance> next = jacobian_step(now, damping);
        const bool is_better = next && next->miss < now.miss,
                   is_last = next && has_settled(now, *next, solver);
        damping *= is_better ? 1.0 / 3 : 4;
        if (is_better) now = std::move(*next);
        if (is_last) break;
    }
    return now;
}

// A turn by θ about the axis n leaves Σ lever · wanted at a constant plus A cos θ + B sin θ. A sums the dot
// products of the parts across n, and B = n · Σ lever × wanted is the torque. So the best axis is the
// torque's, and the best angle atan2(B, A).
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

// Each joint in turn, from the last to the first, turns so as to bring its goals nearest to their targets.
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
