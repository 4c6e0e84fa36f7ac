#include "kernels/rigid/contact/integrator.hpp"

#include "kernels/math/functions.hpp"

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

}  // namespace

Integrator::Integrator(const Bodies& model, SolverBodies& bodies, const Substep& substep)
    : model_(model),
      bodies_(bodies),
      duration_(static_cast<float>(substep.duration)),
      fall_((substep.gravity * substep.duration).as<float>()) {
    const auto decay = [&](double damping) {
        return damping > 0 ? static_cast<float>(math::exp(-damping * substep.duration)) : 1.0F;
    };
    for (const BodyKind& kind : model.kinds) {
        const Vec3& moments = kind.moments;
        const Vec3 roots{1 / sqrt(moments.x), 1 / sqrt(moments.y), 1 / sqrt(moments.z)};
        const Vec3 differences{moments.y - moments.z, moments.z - moments.x, moments.x - moments.y};
        kinds_.push_back({roots, (differences * (substep.duration * roots.x * roots.y * roots.z)).as<float>(),
                          decay(kind.linear_damping), decay(kind.angular_damping)});
    }
}

void Integrator::load(List list, const BodyState& state) const {
    for (const std::uint32_t body : list) {
        const BodyKind& kind = model_[body];
        const Vec3& roots = kinds_[model_.kind_of[body]].inverse_root_moments;
        const Mat3 axes = to_matrix(inverse(state.pose[body].rotation * kind.axes));
        const Mat3 scaling{axes.x * roots.x, axes.y * roots.y, axes.z * roots.z};
        bodies_.inertia[body] = {.x = scaling.x.as<float>(),
                                 .inverse_mass = static_cast<float>(1 / kind.mass),
                                 .y = scaling.y.as<float>(),
                                 .z = scaling.z.as<float>()};
        bodies_.velocity[body] = {
            .linear = state.velocity[body].as<float>(),
            .angular = scaled(kind.moments, scaling * state.angular_velocity[body]).as<float>()};
        bodies_.unconstrained[body] = bodies_.velocity[body];
        bodies_.shift[body] = {};
    }
}

void Integrator::accelerate(List list) const {
    for (const std::uint32_t body : list) {
        const Coefficients& kind = kinds_[model_.kind_of[body]];
        PackedMotion &velocity = bodies_.velocity[body], &unconstrained = bodies_.unconstrained[body];
        const Vec3f linear = velocity.linear * kind.linear_decay + fall_;
        const Vec3f angular =
            (kind.gyroscopic == Vec3f{} ? velocity.angular : precess(velocity.angular, kind.gyroscopic)) *
            kind.angular_decay;
        velocity.linear = linear + (velocity.linear - unconstrained.linear);
        velocity.angular = angular + (velocity.angular - unconstrained.angular);
        unconstrained.linear = linear;
        unconstrained.angular = angular;
    }
}

void Integrator::move(List list) const {
    const float least_push = squared_length(fall_ * free_fall_share);
    for (const std::uint32_t body : list) {
        const PackedMotion& velocity = bodies_.velocity[body];
        // A body in free fall moves at its mean velocity over the substep, which keeps it on the parabola.
        const bool falls = squared_length(velocity.linear - bodies_.unconstrained[body].linear) < least_push;
        bodies_.shift[body].linear += (velocity.linear - fall_ * (falls ? 0.5F : 0.0F)) * duration_;
        bodies_.shift[body].angular += velocity.angular * duration_;
    }
}

void Integrator::store(List list, BodyState& state) const {
    for (const std::uint32_t body : list) {
        const BodyKind& kind = model_[body];
        const Mat3 scaling = bodies_.inertia[body].scaling();
        const PackedMotion &velocity = bodies_.velocity[body], &shift = bodies_.shift[body];
        displace(kind, state.pose[body], shift.linear.as<double>(),
                 turn_by(shift.angular.as<double>() * scaling));
        state.velocity[body] = velocity.linear.as<double>();
        Vec3 spin = velocity.angular.as<double>() * scaling;
        if (kinds_[model_.kind_of[body]].gyroscopic != Vec3f{}) {
            // The inertia has turned with the body, which must not change its energy.
            const Vec3 own = rotate(inverse(state.pose[body].rotation), spin);
            const double energy = dot(own, kind.inertia * own);
            if (energy > 0) spin *= sqrt(squared_length(velocity.angular.as<double>()) / energy);
        }
        state.angular_velocity[body] = spin;
    }
}

}  // namespace sim::rigid
