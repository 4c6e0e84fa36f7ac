#include "kernels/rigid/heap/integrator.hpp"

#include <array>

#include "kernels/math/functions.hpp"
#include "kernels/rigid/flight.hpp"

namespace sim::rigid {
namespace {

/// Impulses under this share of a body's weight leave it in free fall.
constexpr float free_fall_share = 1e-3F;

/// Euler's equations by the midpoint rule. In the scaled axes they turn the spin and keep its length, which
/// is the energy; that is made exact.
Vec3f precess(const Vec3f& spin, const Vec3f& coefficients) {
    const auto change = [&](const Vec3f& w) {
        return scaled(coefficients, Vec3f{w.y * w.z, w.z * w.x, w.x * w.y});
    };
    const Vec3f next = spin + change(spin + change(spin) * 0.5F);
    const float energy = squared_length(next);
    return energy > 0 ? next * sqrt(squared_length(spin) / energy) : next;
}

float kinetic_energy(const PackedMotion& velocity, double mass) {
    return (static_cast<float>(mass) * squared_length(velocity.linear) + squared_length(velocity.angular)) /
           2;
}

}  // namespace

Integrator::Integrator(const Bodies& model, std::span<const std::uint32_t> order, const Slots& all,
                       std::span<const Wrench> loads, SolverBodies& bodies, const Substep& substep,
                       double seconds)
    : model_(model),
      order_(order),
      loads_(loads),
      bodies_(bodies),
      is_by_slot_(model.kinds.size() > all.end - all.first),
      first_slot_(all.first),
      seconds_(seconds),
      duration_(static_cast<float>(substep.duration)),
      fall_((substep.gravity * substep.duration).as<float>()) {
    const auto decay = [&](double damping) {
        return damping > 0 ? static_cast<float>(math::exp(-damping * substep.duration)) : 1.0F;
    };
    coefficients_.resize(is_by_slot_ ? all.end - all.first : model.kinds.size());
    for (std::size_t index = 0; index < coefficients_.size(); ++index) {
        const BodyKind& kind = is_by_slot_ ? model[order[all.first + index]] : model.kinds[index];
        const Vec3& moments = kind.moments;
        const Vec3 roots{1 / sqrt(moments.x), 1 / sqrt(moments.y), 1 / sqrt(moments.z)};
        const Vec3 differences{moments.y - moments.z, moments.z - moments.x, moments.x - moments.y};
        coefficients_[index] = {roots,
                                (differences * (substep.duration * roots.x * roots.y * roots.z)).as<float>(),
                                decay(kind.linear_damping), decay(kind.angular_damping)};
    }
}

void Integrator::load(const Slots& slots, const BodyState& state) const {
    for (std::uint32_t slot = slots.first; slot < slots.end; ++slot) {
        const std::uint32_t body = order_[slot];
        const BodyKind& kind = model_[body];
        const Coefficients& coefficients = coefficients_of(slot);
        const Vec3& roots = coefficients.inverse_root_moments;
        // The inertia is that of the middle of the step. With that of its start a gyroscope would nod ever
        // more.
        Quat principal = state.pose[body].rotation * kind.axes;
        if (coefficients.gyroscopic != Vec3f{})
            principal = turn_by(state.angular_velocity[body] * (seconds_ / 2)) * principal;
        const Mat3 axes = to_matrix(inverse(principal));
        const Mat3 scaling{axes.x * roots.x, axes.y * roots.y, axes.z * roots.z};
        bodies_.inertia[slot] = {.x = scaling.x.as<float>(),
                                 .inverse_mass = static_cast<float>(1 / kind.mass),
                                 .y = scaling.y.as<float>(),
                                 .z = scaling.z.as<float>()};
        bodies_.velocity[slot] = {
            .linear = state.velocity[body].as<float>(),
            .angular = scaled(kind.moments, scaling * state.angular_velocity[body]).as<float>()};
        bodies_.unconstrained[slot] = bodies_.velocity[slot];
        bodies_.first_energy[slot] = kinetic_energy(bodies_.velocity[slot], kind.mass);
        bodies_.shift[slot] = {};
        bodies_.depth[slot] = bodies_.sunk[slot] = 0;
        if (loads_.empty()) continue;
        bodies_.push[slot] = {.linear = (loads_[body].linear * (duration_ / kind.mass)).as<float>(),
                              .angular = (scaling * loads_[body].angular * double{duration_}).as<float>()};
    }
}

void Integrator::accelerate(const Slots& slots) const {
    for (std::uint32_t slot = slots.first; slot < slots.end; ++slot) {
        const Coefficients& kind = coefficients_of(slot);
        PackedMotion &velocity = bodies_.velocity[slot], &unconstrained = bodies_.unconstrained[slot];
        const Vec3f linear = velocity.linear * kind.linear_decay + fall_;
        Vec3f angular = velocity.angular;
        if (kind.gyroscopic != Vec3f{}) {
            // At the middle of the substep half of its impulses have acted.
            const Vec3f half = (velocity.angular - unconstrained.angular) * 0.5F;
            angular = precess(angular + half, kind.gyroscopic) - half;
        }
        angular = angular * kind.angular_decay;
        velocity.linear = linear + (velocity.linear - unconstrained.linear);
        velocity.angular = angular + (velocity.angular - unconstrained.angular);
        unconstrained.linear = linear;
        unconstrained.angular = angular;
    }
    for (std::uint32_t slot = slots.first; !loads_.empty() && slot < slots.end; ++slot) {
        for (PackedMotion* motion : {&bodies_.velocity[slot], &bodies_.unconstrained[slot]}) {
            motion->linear += bodies_.push[slot].linear;
            motion->angular += bodies_.push[slot].angular;
        }
    }
}

void Integrator::move(const Slots& slots) const {
    const float least_push = squared_length(fall_ * free_fall_share);
    for (std::uint32_t slot = slots.first; slot < slots.end; ++slot) {
        const PackedMotion& velocity = bodies_.velocity[slot];
        // A body in free fall moves at its mean velocity over the substep, which keeps it on the parabola.
        const bool falls = squared_length(velocity.linear - bodies_.unconstrained[slot].linear) < least_push;
        bodies_.shift[slot].linear += (velocity.linear - fall_ * (falls ? 0.5F : 0.0F)) * duration_;
        bodies_.shift[slot].angular += velocity.angular * duration_;
    }
    // So does one that only its load pushes.
    for (std::uint32_t slot = slots.first; !loads_.empty() && slot < slots.end; ++slot) {
        const PackedMotion& push = bodies_.push[slot];
        const float pushed =
            squared_length(bodies_.velocity[slot].linear - bodies_.unconstrained[slot].linear);
        if (pushed > max(least_push, squared_length(push.linear * free_fall_share))) continue;
        bodies_.shift[slot].linear -= push.linear * (duration_ / 2);
        bodies_.shift[slot].angular -= push.angular * (duration_ / 2);
    }
}

void Integrator::store(const Slots& slots, BodyState& state, std::span<BodyAccount> accounts) const {
    // Each of the two ends in a root and a quotient, and the processor overlaps them only in short loops.
    std::array<Quat, 16> turns;
    for (std::uint32_t first = slots.first; first < slots.end; first += turns.size()) {
        const std::uint32_t end = min<std::uint32_t>(first + turns.size(), slots.end);
        for (std::uint32_t slot = first; slot < end; ++slot) {
            turns[slot - first] =
                turn_by(bodies_.shift[slot].angular.as<double>() * bodies_.inertia[slot].scaling());
        }
        for (std::uint32_t slot = first; slot < end; ++slot) {
            displace(model_[order_[slot]], state.pose[order_[slot]], bodies_.shift[slot].linear.as<double>(),
                     turns[slot - first]);
        }
    }
    for (std::uint32_t slot = slots.first; slot < slots.end; ++slot) {
        const std::uint32_t body = order_[slot];
        const BodyKind& kind = model_[body];
        const Mat3 scaling = bodies_.inertia[slot].scaling();
        const PackedMotion &velocity = bodies_.velocity[slot], &shift = bodies_.shift[slot];
        state.velocity[body] = velocity.linear.as<double>();
        Vec3 spin = velocity.angular.as<double>() * scaling;
        if (coefficients_of(slot).gyroscopic != Vec3f{}) {
            // The inertia has turned with the body, which must not change its energy.
            const Vec3 own = rotate(inverse(state.pose[body].rotation), spin);
            const double energy = dot(own, kind.inertia * own);
            if (energy > 0) spin *= sqrt(squared_length(velocity.angular.as<double>()) / energy);
        }
        state.angular_velocity[body] = spin;
        state.penetration[body] = bodies_.depth[slot];

        BodyAccount& account = accounts[body];
        const float kinetic = kinetic_energy(velocity, kind.mass);
        account.sunk = max(account.sunk, bodies_.sunk[slot]);
        account.gained += kinetic - bodies_.first_energy[slot];
        account.fallen += static_cast<float>(kind.mass) * dot(fall_, shift.linear) / duration_;
        if (!loads_.empty()) {
            const PackedMotion& push = bodies_.push[slot];
            account.fallen += (static_cast<float>(kind.mass) * dot(push.linear, shift.linear) +
                               dot(push.angular, shift.angular)) /
                              duration_;
        }
        account.kinetic = max(account.kinetic, max(kinetic, bodies_.first_energy[slot]));
    }
}

}  // namespace sim::rigid
