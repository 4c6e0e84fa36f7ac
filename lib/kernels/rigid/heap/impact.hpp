// Bounces, for any number type. Each is taken at its own moment within the substep, between two bodies at a
// time, by Poisson's law: the impulse that stops the approach is followed by the restitution times as much.
// Unlike Newton's law for the speeds, that adds no energy where there is friction (Glocker and Pfeiffer
// 1995).
//
// A body that hangs on a joint or lies on something is not free to give way. So after the impacts the joints
// and the inelastic contacts *hold* their bodies, while the points that were struck keep the speeds at which
// they parted. Without friction that converges to Poisson's law for the whole assembly.
#pragma once

#include "kernels/rigid/heap/contact_constraint_setup.hpp"

namespace sim::rigid {

/// A point this close at the moment of impact, as a share of the size, takes part in it.
inline constexpr double striking_share = 2e-3;
inline constexpr int impact_sweeps = 12;

/// The seconds until the first point strikes fast enough to bounce, or `never` if none does sooner.
template <class T>
SIM_INLINE T time_of_impact(const ContactConstraint<T>& constraint, std::size_t count, const Motion<T>& a,
                            const Motion<T>& b, const T& never) {
    const RestitutionConstraint<T>& bounce = constraint.bounce;
    T first = never;
    for (std::size_t index = 0; index < count; ++index) {
        const ConstraintPoint<T>& point = constraint.points[index];
        const T separation = max(point.separation, T(0)), approach = -constraint.normal_velocity(point, a, b);
        const T at_impact = sqrt(max(square(approach) + T(2) * bounce.pull * separation, T(0)));
        const auto bounces = min(approach, at_impact) > bounce.least_approach &&
                             point.effective_mass > T(0) && bounce.restitution > T(0);
        first = min(first,
                    select(bounces, T(2) * separation / select(bounces, approach + at_impact, T(1)), never));
    }
    return first;
}

/// Whether a point that was open as the substep began is now about to bounce. Rounding, or a force that
/// time_of_impact knows nothing of, can bring it home at the substep's very end. It must then keep its speed
/// for the next one.
template <class T>
SIM_INLINE auto is_about_to_bounce(const ContactConstraint<T>& constraint, const ConstraintPoint<T>& point,
                                   const T& separation_before, const Motion<T>& a, const Motion<T>& b) {
    return separation_before > T(0) && constraint.bounce.restitution > T(0) &&
           -constraint.normal_velocity(point, a, b) > constraint.bounce.least_approach;
}

/// One half of an impact: finds the impulses from nothing, and adds them to the manifold's sums.
template <class T>
SIM_INLINE void exchange_impulses(ContactConstraint<T>& constraint, std::size_t count,
                                  const NormalTarget<T>* targets, Motion<T>& a, Motion<T>& b) {
    for (std::size_t index = 0; index < count; ++index) constraint.points[index].impulse = T(0);
    constraint.friction.impulse[0] = constraint.friction.impulse[1] = constraint.friction.twist_impulse =
        T(0);
    // Friction waits until the points have shared out the load, or a level landing would set off sideways.
    for (int sweep = 1; sweep < impact_sweeps && count > 1; ++sweep)
        solve_normal(constraint, count, targets, a, b);
    for (int sweep = 0; sweep < impact_sweeps; ++sweep) {
        solve_normal(constraint, count, targets, a, b);
        solve_friction(constraint, count, a, b);
    }
    constraint.add_to_sums(count);
}

/// Changes the velocities by an impact after `time`, unless that is `never`. The steady impulses of the
/// manifold are left as they are.
template <class T>
SIM_INLINE void solve_impact(ContactConstraint<T>& steady, std::size_t count, const T& time, const T& never,
                             Motion<T>& a, Motion<T>& b) {
    ContactConstraint<T> constraint = steady;
    const T gained = constraint.bounce.pull * time;
    NormalTarget<T> targets[most_points];
    for (std::size_t index = 0; index < count; ++index) {
        const ConstraintPoint<T>& point = constraint.points[index];
        const T separation =
            point.separation + (constraint.normal_velocity(point, a, b) - gained * T(0.5)) * time;
        const auto takes_part = time < never && separation < constraint.size * T(striking_share);
        targets[index] = {-gained, select(takes_part, point.effective_mass, T(0)), T(1), T(0)};
    }
    exchange_impulses(constraint, count, targets, a, b);
    for (std::size_t index = 0; index < count; ++index)
        targets[index].least = constraint.points[index].impulse * constraint.bounce.restitution;
    exchange_impulses(constraint, count, targets, a, b);
    steady.sums = constraint.sums;
    for (std::size_t index = 0; index < count; ++index)
        steady.bounce.impact_impulses[index] = constraint.points[index].impulse;
}

/// Sets the steady impulses aside, and notes what each point is to keep up.
template <class T>
SIM_INLINE void brace(ContactConstraint<T>& constraint, std::size_t count, const Motion<T>& a,
                      const Motion<T>& b) {
    ImpactHold<T>& hold = constraint.hold;
    for (std::size_t index = 0; index < count; ++index) {
        ConstraintPoint<T>& point = constraint.points[index];
        const T separating = constraint.normal_velocity(point, a, b);
        const auto rebounds = constraint.bounce.impact_impulses[index] > T(0) && separating > T(0);
        const auto holds =
            constraint.bounce.restitution == T(0) && point.separation < constraint.size * T(striking_share);
        hold.rebounds[index] = select(rebounds, separating, T(0));
        hold.effective_masses[index] = select(rebounds || holds, point.effective_mass, T(0));
        hold.steady_normal[index] = point.impulse;
        point.impulse = T(0);
    }
    FrictionConstraint<T>& friction = constraint.friction;
    hold.steady_friction[0] = friction.impulse[0];
    hold.steady_friction[1] = friction.impulse[1];
    hold.steady_friction[2] = friction.twist_impulse;
    friction.impulse[0] = friction.impulse[1] = friction.twist_impulse = T(0);
}

/// One sweep. Returns the share of its rebound that a point had lost, roughly.
template <class T>
SIM_INLINE T hold(ContactConstraint<T>& constraint, std::size_t count, Motion<T>& a, Motion<T>& b) {
    NormalTarget<T> targets[most_points];
    T fastest(0);
    for (std::size_t index = 0; index < count; ++index) {
        targets[index] = {-constraint.hold.rebounds[index], constraint.hold.effective_masses[index], T(1),
                          T(0)};
        fastest = max(fastest, constraint.hold.rebounds[index]);
    }
    const T change = solve_normal(constraint, count, targets, a, b);
    solve_friction(constraint, count, a, b);
    return change * (constraint.inverse_mass_a + constraint.inverse_mass_b) * inverse_or_zero(fastest);
}

template <class T>
SIM_INLINE void release(ContactConstraint<T>& constraint, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index)
        constraint.points[index].impulse = constraint.hold.steady_normal[index];
    constraint.friction.impulse[0] = constraint.hold.steady_friction[0];
    constraint.friction.impulse[1] = constraint.hold.steady_friction[1];
    constraint.friction.twist_impulse = constraint.hold.steady_friction[2];
}

}  // namespace sim::rigid
