#include "kernels/particles/projection.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace sim::particles {
namespace {

double depth_in(const Constraint& constraint, const Vec3& motion) {
    return constraint.least - dot(constraint.normal, motion);
}

bool meets_all(std::span<const Constraint> constraints, const Vec3& motion, const Vec3& change) {
    const double slack = 1e-12 * (length(motion) + length(change));
    return std::ranges::all_of(
        constraints, [&](const Constraint& each) { return depth_in(each, motion + change) <= slack; });
}

/// The motion that ends on two planes, or on three, if each has to push and the other constraints are met.
std::optional<Vec3> project_on(std::span<Constraint> constraints, const Vec3& motion, Constraint& first,
                               Constraint& second, Constraint* third) {
    constexpr double least_volume = 1e-12;  // of planes that are parallel but for rounding
    const Vec3 &a = first.normal, &b = second.normal, c = third != nullptr ? third->normal : cross(a, b);
    const double volume = dot(cross(a, b), c);
    if (abs(volume) < least_volume) return std::nullopt;
    const std::array<Vec3, 3> duals{cross(b, c) / volume, cross(c, a) / volume, cross(a, b) / volume};
    Vec3 change = duals[0] * depth_in(first, motion) + duals[1] * depth_in(second, motion);
    if (third != nullptr) change += duals[2] * depth_in(*third, motion);
    const Vec3 pushes{dot(change, duals[0]), dot(change, duals[1]),
                      third != nullptr ? dot(change, duals[2]) : 0};
    if (min(pushes.x, min(pushes.y, pushes.z)) < 0 || !meets_all(constraints, motion, change))
        return std::nullopt;
    first.push = pushes.x;
    second.push = pushes.y;
    if (third != nullptr) third->push = pushes.z;
    return motion + change;
}

}  // namespace

// In three dimensions no more than three planes push, and the planes are few, so each such set is tried.
std::optional<Vec3> project(std::span<Constraint> constraints, const Vec3& motion) {
    for (Constraint& each : constraints) each.push = 0;
    bool is_free = true;
    for (Constraint& each : constraints) {
        const double depth = depth_in(each, motion);
        if (depth <= 0) continue;
        is_free = false;
        if (constraints.size() > 1 && !meets_all(constraints, motion, each.normal * depth)) continue;
        each.push = depth;
        return motion + each.normal * depth;
    }
    if (is_free) return motion;
    for (std::size_t i = 1; i < constraints.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            for (std::size_t k = 0; k <= j; ++k) {
                Constraint* third = k < j ? &constraints[k] : nullptr;
                if (const auto found = project_on(constraints, motion, constraints[i], constraints[j], third))
                    return found;
            }
        }
    }
    return std::nullopt;
}

std::optional<Vec3> project_with_friction(std::span<Constraint> constraints, const Vec3& motion) {
    std::optional<Vec3> held = project(constraints, motion);
    if (!held) return held;
    std::array<Vec3, 3> normals;
    std::size_t pushing = 0;
    for (const Constraint& each : constraints) {
        if (each.push > 0) normals[pushing++] = each.normal;
    }
    if (pushing == 0 || pushing == 3) return held;

    const Vec3 groove = pushing == 2 ? normalized(cross(normals[0], normals[1])) : Vec3{};
    for (const Constraint& each : constraints) {
        const Vec3 relative = *held - each.surface_motion;
        const Vec3 sliding =
            pushing == 2 ? groove * dot(relative, groove) : relative - normals[0] * dot(relative, normals[0]);
        *held += friction_against(sliding, each.friction * each.push);
    }
    if (pushing == constraints.size() || meets_all(constraints, *held, {})) return held;

    // A moving surface has dragged the particle against another.
    const std::vector<Constraint> before(constraints.begin(), constraints.end());
    held = project(constraints, *held);
    for (std::size_t i = 0; i < constraints.size(); ++i) constraints[i].push += before[i].push;
    return held;
}

}  // namespace sim::particles
