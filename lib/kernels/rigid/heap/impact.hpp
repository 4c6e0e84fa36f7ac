// Bounces, for any number type. Each is taken at its own moment within the substep, between two bodies at a
// time, by Poisson's law: the impulse that stops the approach is followed by the restitution times as much.
// Unlike Newton's law for the speeds, that adds no energy where there is friction (Glocker and Pfeiffer
// 1995).
//
// A body that hangs on a joint or lies on something is not free to give way. So after the impacts the joints
// and the inelastic contacts *hold* their bodies, while the points that were struck keep the speeds at which
// they parted. Without friction that converges to Poisson's law for the whole assembly.
#pragma once

#include "kernels/rigid/heap/patch_setup.hpp"

namespace sim::rigid {

/// A point this close at the moment of impact, as a share of the size, takes part in it.
inline constexpr double striking_share = 2e-3;
inline constexpr int impact_sweeps = 12;

/// The seconds until the first point strikes fast enough to bounce, or `never` if none does sooner.
template <class T>
SIM_INLINE T time_to_strike(const Patch<T>& patch, std::size_t count, const Motion<T>& a, const Motion<T>& b,
                            const T& never) {
    const PatchBounce<T>& bounce = patch.bounce;
    T first = never;
    for (std::size_t index = 0; index < count; ++index) {
        const PatchPoint<T>& point = patch.points[index];
        const T gap = max(point.gap, T(0)), approach = -patch.parting_speed(point, a, b);
        const T at_impact = sqrt(max(square(approach) + T(2) * bounce.pull * gap, T(0)));
        const auto bounces = min(approach, at_impact) > bounce.least_approach && point.mass > T(0) &&
                             bounce.restitution > T(0);
        first = min(first, select(bounces, T(2) * gap / select(bounces, approach + at_impact, T(1)), never));
    }
    return first;
}

/// Whether a point that was open as the substep began is now about to bounce. Rounding, or a force that
/// time_to_strike knows nothing of, can bring it home at the substep's very end. It must then keep its speed
/// for the next one.
template <class T>
SIM_INLINE auto is_about_to_strike(const Patch<T>& patch, const PatchPoint<T>& point, const T& gap_before,
                                   const Motion<T>& a, const Motion<T>& b) {
    return gap_before > T(0) && patch.bounce.restitution > T(0) &&
           -patch.parting_speed(point, a, b) > patch.bounce.least_approach;
}

/// One half of an impact: finds the impulses from nothing, and adds them to the patch's sums.
template <class T>
SIM_INLINE void exchange_impulses(Patch<T>& patch, std::size_t count, const Aim<T>* aims, Motion<T>& a,
                                  Motion<T>& b) {
    for (std::size_t index = 0; index < count; ++index) patch.points[index].impulse = T(0);
    patch.friction.impulse[0] = patch.friction.impulse[1] = patch.friction.twist_impulse = T(0);
    // Friction waits until the points have shared out the load, or a level landing would set off sideways.
    for (int sweep = 1; sweep < impact_sweeps && count > 1; ++sweep) press(patch, count, aims, a, b);
    for (int sweep = 0; sweep < impact_sweeps; ++sweep) {
        press(patch, count, aims, a, b);
        rub(patch, count, a, b);
    }
    patch.add_to_sums(count);
}

/// Changes the velocities by an impact after `time`, unless that is `never`. The steady impulses of the patch
/// are left as they are.
template <class T>
SIM_INLINE void strike(Patch<T>& steady, std::size_t count, const T& time, const T& never, Motion<T>& a,
                       Motion<T>& b) {
    Patch<T> patch = steady;
    const T gained = patch.bounce.pull * time;
    Aim<T> aims[most_points];
    for (std::size_t index = 0; index < count; ++index) {
        const PatchPoint<T>& point = patch.points[index];
        const T gap = point.gap + (patch.parting_speed(point, a, b) - gained * T(0.5)) * time;
        const auto takes_part = time < never && gap < patch.size * T(striking_share);
        aims[index] = {-gained, select(takes_part, point.mass, T(0)), T(1), T(0)};
    }
    exchange_impulses(patch, count, aims, a, b);
    for (std::size_t index = 0; index < count; ++index)
        aims[index].least = patch.points[index].impulse * patch.bounce.restitution;
    exchange_impulses(patch, count, aims, a, b);
    steady.sums = patch.sums;
    for (std::size_t index = 0; index < count; ++index)
        steady.bounce.blows[index] = patch.points[index].impulse;
}

/// Sets the steady impulses aside, and notes what each point is to keep up.
template <class T>
SIM_INLINE void brace(Patch<T>& patch, std::size_t count, const Motion<T>& a, const Motion<T>& b) {
    PatchHold<T>& hold = patch.hold;
    for (std::size_t index = 0; index < count; ++index) {
        PatchPoint<T>& point = patch.points[index];
        const T parting = patch.parting_speed(point, a, b);
        const auto rebounds = patch.bounce.blows[index] > T(0) && parting > T(0);
        const auto holds = patch.bounce.restitution == T(0) && point.gap < patch.size * T(striking_share);
        hold.rebounds[index] = select(rebounds, parting, T(0));
        hold.masses[index] = select(rebounds || holds, point.mass, T(0));
        hold.steady_normal[index] = point.impulse;
        point.impulse = T(0);
    }
    PatchFriction<T>& friction = patch.friction;
    hold.steady_friction[0] = friction.impulse[0];
    hold.steady_friction[1] = friction.impulse[1];
    hold.steady_friction[2] = friction.twist_impulse;
    friction.impulse[0] = friction.impulse[1] = friction.twist_impulse = T(0);
}

/// One sweep. Returns the share of its rebound that a point had lost, roughly.
template <class T>
SIM_INLINE T hold(Patch<T>& patch, std::size_t count, Motion<T>& a, Motion<T>& b) {
    Aim<T> aims[most_points];
    T fastest(0);
    for (std::size_t index = 0; index < count; ++index) {
        aims[index] = {-patch.hold.rebounds[index], patch.hold.masses[index], T(1), T(0)};
        fastest = max(fastest, patch.hold.rebounds[index]);
    }
    const T change = press(patch, count, aims, a, b);
    rub(patch, count, a, b);
    return change * (patch.inverse_mass_a + patch.inverse_mass_b) * inverse_or_zero(fastest);
}

template <class T>
SIM_INLINE void release(Patch<T>& patch, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index)
        patch.points[index].impulse = patch.hold.steady_normal[index];
    patch.friction.impulse[0] = patch.hold.steady_friction[0];
    patch.friction.impulse[1] = patch.hold.steady_friction[1];
    patch.friction.twist_impulse = patch.hold.steady_friction[2];
}

}  // namespace sim::rigid
