// Each step turns the joints by Jᵀ(JJᵀ + λ²I)⁻¹e. A joint turns about any axis that its limit leaves open, so
// its columns of J are lever × axis, and no Euler angles can lock.
#include "kernels/math/dense.hpp"
#include "kernels/skeleton/ik.hpp"

namespace sim::skeleton {
namespace {

/// rad. J holds for small turns only, and short steps lead to the solution that is nearest.
constexpr double longest_jacobian_turn = 0.3;

}  // namespace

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

}  // namespace sim::skeleton
