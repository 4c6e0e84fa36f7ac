#include "kernels/parallel/prefetch.hpp"
#include "kernels/rigid/heap/bundles.hpp"
#include "kernels/rigid/heap/contact_constraint_setup.hpp"
#include "kernels/rigid/heap/impact.hpp"

#define HWY_TARGET_INCLUDE "kernels/rigid/heap/bundles_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::rigid::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// One sweep suits a resting manifold. In an impact it would favour the first point and set the body
/// spinning, so sweeps go on while one moves the bodies by more than this share of their size in a substep.
constexpr double settled_share = 1e-4;
constexpr int most_sweeps = 10;
/// Bodies are held until a sweep changes no rebound by more than this share.
constexpr double held_share = 1e-4;

using Indices = std::array<std::uint32_t, lane_count>;

inline ContactConstraint<Floats>& constraint_of(Bundle& bundle) {
    static_assert(sizeof(ContactConstraint<Floats>) == sizeof(Bundle::constraint));
    return *reinterpret_cast<ContactConstraint<Floats>*>(bundle.constraint.data());
}

/// The four floats from `first` on, of each lane's element.
template <class Element>
inline std::array<Floats, 4> load_row(const Element* elements, const Indices& indices, std::size_t first) {
    return load_rows(
        [&](std::size_t lane) { return reinterpret_cast<const float*>(elements + indices[lane]) + first; });
}

inline Vector3<Floats> vector_of(const std::array<Floats, 4>& row) { return {row[0], row[1], row[2]}; }

inline Motion<Floats> gather(const std::vector<PackedMotion>& motions, const Indices& bodies) {
    return {vector_of(load_row(motions.data(), bodies, 0)), vector_of(load_row(motions.data(), bodies, 4))};
}

inline void scatter(const Motion<Floats>& motion, std::vector<PackedMotion>& motions, const Indices& bodies) {
    PackedMotion sink;  // for the world, which other threads read
    PackedMotion* const first = motions.data();
    const std::size_t world = motions.size() - 1;
    std::array<float*, lane_count> rows;
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        rows[lane] = reinterpret_cast<float*>(bodies[lane] == world ? &sink : first + bodies[lane]);
    }
    store_rows({motion.linear.x, motion.linear.y, motion.linear.z, Floats(0)},
               [&](std::size_t lane) { return rows[lane]; });
    store_rows({motion.angular.x, motion.angular.y, motion.angular.z, Floats(0)},
               [&](std::size_t lane) { return rows[lane] + 4; });
}

inline void load_inertia(const SolverBodies& bodies, const Indices& indices, Matrix3<Floats>& scaling,
                         Floats& inverse_mass) {
    const auto first = load_row(bodies.inertia.data(), indices, 0);
    scaling = {vector_of(first), vector_of(load_row(bodies.inertia.data(), indices, 4)),
               vector_of(load_row(bodies.inertia.data(), indices, 8))};
    inverse_mass = first[3];
}

inline void prepare(Bundle& bundle, std::size_t count, const BundleContext& context) {
    static constexpr PersistentManifold unused{.normal = {0, 1, 0}, .size = 1};
    std::array<const float*, lane_count> contacts;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        contacts[lane] = reinterpret_cast<const float*>(
            lane < bundle.lanes_used ? &context.contacts[bundle.contact[lane]] : &unused);
    }
    const auto row_at = [&](std::size_t offset) {
        return load_rows([&](std::size_t lane) { return contacts[lane] + offset / sizeof(float); });
    };
    const auto read = [&](std::size_t offset, Vector3<Floats>& vector, Floats& number) {
        const std::array<Floats, 4> row = row_at(offset);
        vector = vector_of(row);
        number = row[3];
    };
    ManifoldSource<Floats> source;
    read(offsetof(PersistentManifold, normal), source.normal, source.friction);
    read(offsetof(PersistentManifold, apart), source.apart, source.restitution);
    read(offsetof(PersistentManifold, friction_force), source.friction_force, source.twist_torque);
    read(offsetof(PersistentManifold, surface_velocity), source.surface_velocity, source.size);
    source.surface_spin = vector_of(row_at(offsetof(PersistentManifold, surface_spin)));
    Vector3<Floats> acceleration;
    read(offsetof(PersistentManifold, surface_acceleration), acceleration, source.spread);
    const std::array<Floats, 4> forces = row_at(offsetof(PersistentManifold, forces));
    for (std::size_t index = 0; index < count; ++index) {
        read(offsetof(PersistentManifold, points) + index * sizeof(PersistentManifold::Point),
             source.offsets[index], source.separations[index]);
        source.forces[index] = forces[index];
    }
    load_inertia(context.bodies, bundle.a, source.scaling_a, source.inverse_mass_a);
    load_inertia(context.bodies, bundle.b, source.scaling_b, source.inverse_mass_b);

    ContactConstraint<Floats>& constraint = constraint_of(bundle);
    prepare_constraint(constraint, source, count, context.substep);
    bundle.is_carried = any(squared_length(acceleration) > Floats(0));
    if (bundle.is_carried)
        prepare_carrying(constraint.friction, acceleration, Floats(context.substep.duration));
    const std::array<Floats, 4> rolling = row_at(offsetof(PersistentManifold, rolling_torque));
    bundle.resists_rolling = any(rolling[3] > Floats(0));
    if (bundle.resists_rolling)
        prepare_rolling(constraint, source, vector_of(rolling), rolling[3], Floats(context.substep.duration));
    bundle.bounces = any(source.restitution > Floats(0));
    bundle.has_impact = false;
    bundle.holds = (bits_of(source.restitution == Floats(0)) & ((1U << bundle.lanes_used) - 1)) != 0;
    if (bundle.bounces) prepare_restitution(constraint.bounce, source, context.substep);
    if (bundle.bounces || !context.impulses.empty()) constraint.sums = {};
}

inline void update_separations(Bundle& bundle, std::size_t count, const BundleContext& context) {
    measure_separations(constraint_of(bundle), count, gather(context.bodies.shift, bundle.a),
                        gather(context.bodies.shift, bundle.b), Floats(context.substep.elapsed));
}

inline bool is_unsettled(const ContactConstraint<Floats>& constraint, const Floats& change,
                         const Floats& inverse_substep) {
    return any(change * (constraint.inverse_mass_a + constraint.inverse_mass_b) >
               constraint.size * inverse_substep * Floats(settled_share));
}

inline void solve_biased(ContactConstraint<Floats>& constraint, std::size_t count,
                         const Floats& inverse_substep, Motion<Floats>& a, Motion<Floats>& b) {
    NormalTarget<Floats> targets[most_points];
    for (std::size_t index = 0; index < count; ++index)
        targets[index] = biased_target(constraint, constraint.points[index], inverse_substep);
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
        const Floats change = solve_normal(constraint, count, targets, a, b);
        if (count == 1 || !is_unsettled(constraint, change, inverse_substep)) break;
    }
}

inline void relax(Bundle& bundle, std::size_t count, const BundleContext& context,
                  const Floats& inverse_substep, Motion<Floats>& a, Motion<Floats>& b) {
    ContactConstraint<Floats>& constraint = constraint_of(bundle);
    Floats separations_before[most_points];
    for (std::size_t index = 0; index < count && bundle.bounces; ++index)
        separations_before[index] = constraint.points[index].separation;
    update_separations(bundle, count, context);
    for (std::size_t index = 0; index < 2 && bundle.is_carried; ++index)
        constraint.friction.jacobian[index].surface_speed += constraint.friction.surface_gain[index];
    NormalTarget<Floats> targets[most_points];
    for (std::size_t index = 0; index < count; ++index)
        targets[index] = relaxed_target(constraint.points[index], inverse_substep);
    for (std::size_t index = 0; index < count && bundle.bounces; ++index) {
        const auto is_spared =
            is_about_to_bounce(constraint, constraint.points[index], separations_before[index], a, b);
        targets[index].effective_mass = select(is_spared, Floats(0), targets[index].effective_mass);
    }
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
        const Floats change = solve_normal(constraint, count, targets, a, b);
        if (bundle.resists_rolling) solve_rolling(constraint, count, a, b);
        solve_friction(constraint, count, a, b);
        if (count == 1 || !is_unsettled(constraint, change, inverse_substep)) break;
    }
    if (!context.impulses.empty()) constraint.add_to_sums(count);
}

/// Gives bodies the velocity that an impact after `time` leaves them with.
inline void rebound(const Indices& indices, const Motion<Floats>& velocity, const Floats& time,
                    SolverBodies& bodies) {
    const Motion<Floats> before = gather(bodies.velocity, indices);
    const Motion<Floats> change{velocity.linear - before.linear, velocity.angular - before.angular};
    const auto add = [&](std::vector<PackedMotion>& motions, const Floats& share) {
        const Motion<Floats> motion = gather(motions, indices);
        scatter({motion.linear + change.linear * share, motion.angular + change.angular * share}, motions,
                indices);
    };
    scatter(velocity, bodies.velocity, indices);
    add(bodies.unconstrained, Floats(1));  // so that it is not repeated as a warm start
    add(bodies.shift, -time);              // they move at the old velocity until then
}

inline void bounce(Bundle& bundle, const BundleContext& context) {
    update_separations(bundle, bundle.point_count, context);
    Motion<Floats> a = gather(context.bodies.velocity, bundle.a),
                   b = gather(context.bodies.velocity, bundle.b);
    const Floats never(context.substep.duration);
    const Floats time = time_of_impact(constraint_of(bundle), bundle.point_count, a, b, never);
    bundle.has_impact = any(time < never);
    if (!bundle.has_impact) return;
    solve_impact(constraint_of(bundle), bundle.point_count, time, never, a, b);
    rebound(bundle.a, a, time, context.bodies);
    rebound(bundle.b, b, time, context.bodies);
    std::array<float, lane_count> times;
    time.store(times.data());
    for (std::size_t lane = 0; lane < bundle.lanes_used; ++lane) {
        if (times[lane] >= static_cast<float>(context.substep.duration)) continue;
        context.bodies.moment[bundle.a[lane]] = times[lane];
        if (bundle.b[lane] != context.bodies.world()) context.bodies.moment[bundle.b[lane]] = times[lane];
    }
}

inline void brace(Bundle& bundle, const SolverBodies& bodies) {
    ContactConstraint<Floats>& constraint = constraint_of(bundle);
    if (!bundle.bounces) constraint.bounce.restitution = Floats(0);
    for (std::size_t index = 0; index < most_points && !bundle.has_impact; ++index)
        constraint.bounce.impact_impulses[index] = Floats(0);
    brace(constraint, bundle.point_count, gather(bodies.velocity, bundle.a),
          gather(bodies.velocity, bundle.b));
}

inline void hold(Bundle& bundle, SolverBodies& bodies, Motion<Floats>& a, Motion<Floats>& b) {
    bundle.is_unsettled = any(hold(constraint_of(bundle), bundle.point_count, a, b) > Floats(held_share));
    for (std::size_t lane = 0; lane < bundle.lanes_used; ++lane)
        bodies.share_moment(bundle.a[lane], bundle.b[lane]);
}

inline void release(Bundle& bundle, const BundleContext& context) {
    if (!context.impulses.empty()) constraint_of(bundle).add_to_sums(bundle.point_count);
    release(constraint_of(bundle), bundle.point_count);
}

inline void finish(Bundle& bundle, std::size_t count, const BundleContext& context,
                   const Floats& inverse_substep) {
    const ContactConstraint<Floats>& constraint = constraint_of(bundle);
    const FrictionConstraint<Floats>& friction = constraint.friction;
    const auto sideways = [&](const Floats* impulse) {
        return friction.tangent[0] * impulse[0] + friction.tangent[1] * impulse[1];
    };
    std::array<std::array<float, 4>, lane_count> separations, forces, friction_rows;
    std::array<Floats, 4> separation_columns, force_columns;
    for (std::size_t index = 0; index < most_points; ++index) {
        const bool is_used = index < count;
        separation_columns[index] =
            is_used ? constraint.points[index].separation : Floats(PersistentManifold::Point().separation);
        force_columns[index] = is_used ? constraint.points[index].impulse * inverse_substep : Floats(0);
    }
    const Vector3<Floats> force = sideways(friction.impulse) * inverse_substep;
    store_rows(separation_columns, [&](std::size_t lane) { return separations[lane].data(); });
    store_rows(force_columns, [&](std::size_t lane) { return forces[lane].data(); });
    store_rows({force.x, force.y, force.z, friction.twist_impulse * inverse_substep},
               [&](std::size_t lane) { return friction_rows[lane].data(); });
    for (std::size_t lane = 0; lane < bundle.lanes_used; ++lane) {
        PersistentManifold& contact = context.contacts[bundle.contact[lane]];
        const float first_depth = contact.depth();
        for (std::size_t index = 0; index < most_points; ++index)
            contact.points[index].separation = separations[lane][index];
        if ((bundle.given_lanes >> lane & 1U) == 0)
            context.bodies.note_depth(bundle.a[lane], bundle.b[lane], contact.depth(), first_depth);
        contact.forces = forces[lane];
        contact.friction_force = {friction_rows[lane][0], friction_rows[lane][1], friction_rows[lane][2]};
        contact.twist_torque = friction_rows[lane][3];
    }
    if (bundle.resists_rolling) {
        const Vector3<Floats> torque = sideways(constraint.rolling.impulse) * inverse_substep;
        store_rows({torque.x, torque.y, torque.z, Floats(0)},
                   [&](std::size_t lane) { return friction_rows[lane].data(); });
        for (std::size_t lane = 0; lane < bundle.lanes_used; ++lane)
            context.contacts[bundle.contact[lane]].rolling_torque = {
                friction_rows[lane][0], friction_rows[lane][1], friction_rows[lane][2]};
    }
    if (context.impulses.empty()) return;

    const Vector3<Floats> sum = sideways(constraint.sums.tangent);
    store_rows(std::to_array(constraint.sums.normal), [&](std::size_t lane) { return forces[lane].data(); });
    store_rows({sum.x, sum.y, sum.z, Floats(0)},
               [&](std::size_t lane) { return friction_rows[lane].data(); });
    for (std::size_t lane = 0; lane < bundle.lanes_used; ++lane) {
        context.impulses[bundle.contact[lane]] = {
            forces[lane], {friction_rows[lane][0], friction_rows[lane][1], friction_rows[lane][2]}};
    }
}

/// Which part of a bundle a pass reads.
enum class Reads { normals, friction_too };

/// Calls `visit(bundle, count)` for each, with its count of points as a constant if that is one, as most are.
///
/// A heap's bundles outgrow the cache, and a pass reads only a few stretches of each, which the processor
/// does not foresee. A bundle mostly has as many points as the one before.
template <class Visit>
inline void for_each_bundle(std::span<Bundle> bundles, Reads reads, const Visit& visit) {
    using Constraint = ContactConstraint<Floats>;
    for (Bundle& bundle : bundles) {
        Bundle& next = *(&bundle == &bundles.back() ? &bundle : &bundle + 1);
        const Constraint& ahead = constraint_of(next);
        prefetch<offsetof(Bundle, constraint) + offsetof(Constraint, points[1])>(&next);
        if (reads == Reads::friction_too) prefetch<sizeof ahead.friction>(&ahead.friction);
        if (bundle.point_count == 1) {
            visit(bundle, std::integral_constant<std::size_t, 1>());
        } else {
            prefetch<sizeof ahead.points - sizeof ahead.points[0]>(ahead.points + 1);
            visit(bundle, std::size_t{bundle.point_count});
        }
    }
}

/// As for_each_bundle, for a pass that also goes to the contacts, which lie anywhere.
template <class Visit>
inline void for_each_with_contacts(std::span<Bundle> bundles, const BundleContext& context,
                                   const Visit& visit) {
    for_each_bundle(bundles, Reads::friction_too, [&](Bundle& bundle, auto count) {
        if (bundles.data() + bundles.size() - &bundle > 2)
            prefetch<offsetof(Bundle, constraint)>(&bundle + 2);
        const Bundle& next = *(&bundle == &bundles.back() ? &bundle : &bundle + 1);
        for (std::size_t lane = 0; lane < next.lanes_used; ++lane)
            prefetch<sizeof(PersistentManifold)>(&context.contacts[next.contact[lane]]);
        visit(bundle, count);
    });
}

/// Calls `solve(bundle, count, a, b)` with the velocities of each bundle's bodies, and keeps what it makes of
/// them.
template <class Solve>
inline void update_velocities(std::span<Bundle> bundles, Reads reads, SolverBodies& bodies,
                              const Solve& solve) {
    for_each_bundle(bundles, reads, [&](Bundle& bundle, auto count) {
        Motion<Floats> a = gather(bodies.velocity, bundle.a), b = gather(bodies.velocity, bundle.b);
        solve(bundle, count, a, b);
        scatter(a, bodies.velocity, bundle.a);
        scatter(b, bodies.velocity, bundle.b);
    });
}

SIM_VECTOR_ENTRY void run_pass(Pass pass, std::span<Bundle> bundles, const BundleContext& context) {
    using Velocity = Motion<Floats>;
    const Floats inverse_substep(1 / context.substep.duration);
    SolverBodies& bodies = context.bodies;
    switch (pass) {
        case Pass::prepare:
            for_each_with_contacts(bundles, context, [&](Bundle& bundle, std::size_t count) {
                prepare(bundle, count, context);
            });
            break;
        case Pass::bounce:
            for (Bundle& bundle : bundles) {
                if (bundle.bounces) bounce(bundle, context);
            }
            break;
        case Pass::brace:
            for (Bundle& bundle : bundles) brace(bundle, bodies);
            break;
        case Pass::hold:
            update_velocities(
                bundles, Reads::friction_too, bodies,
                [&](Bundle& bundle, std::size_t, Velocity& a, Velocity& b) { hold(bundle, bodies, a, b); });
            break;
        case Pass::release:
            for (Bundle& bundle : bundles) release(bundle, context);
            break;
        case Pass::warm_start:
            update_velocities(bundles, Reads::friction_too, bodies,
                              [&](Bundle& bundle, std::size_t count, Velocity& a, Velocity& b) {
                                  apply_impulses(constraint_of(bundle), count, a, b);
                                  const RollingConstraint<Floats>& rolling = constraint_of(bundle).rolling;
                                  if (bundle.resists_rolling)
                                      rolling.apply(rolling.impulse[0], rolling.impulse[1], a, b);
                              });
            break;
        case Pass::solve_biased:
            update_velocities(bundles, Reads::normals, bodies,
                              [&](Bundle& bundle, std::size_t count, Velocity& a, Velocity& b) {
                                  solve_biased(constraint_of(bundle), count, inverse_substep, a, b);
                              });
            break;
        case Pass::relax:
            update_velocities(bundles, Reads::friction_too, bodies,
                              [&](Bundle& bundle, std::size_t count, Velocity& a, Velocity& b) {
                                  relax(bundle, count, context, inverse_substep, a, b);
                              });
            break;
        case Pass::finish:
            for_each_with_contacts(bundles, context, [&](Bundle& bundle, std::size_t count) {
                finish(bundle, count, context, inverse_substep);
            });
    }
}

}  // namespace sim::rigid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::rigid {

void run_pass(Pass pass, std::span<Bundle> bundles, const BundleContext& context) {
    SIM_ON_VECTOR_PATH(run_pass)(pass, bundles, context);
}

}  // namespace sim::rigid
#endif
