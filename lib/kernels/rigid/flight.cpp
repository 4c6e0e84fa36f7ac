#include "kernels/rigid/flight.hpp"

#include "kernels/math/functions.hpp"

namespace sim::rigid {
namespace {

constexpr double largest_free_turn = 0.1;  // rad in one go: each iteration then gains more than a digit
constexpr double most_free_turns = 1000;
constexpr int most_midpoint_iterations = 10;
constexpr double midpoint_precision = 1e-9;

}  // namespace

Decay::Decay(double damping, double t) {
    const double x = damping * t;
    if (x < 1e-3) {  // the closed form would cancel
        twice = t * t * (0.5 - x * (1.0 / 6 - x * (1.0 / 24 - x / 120)));
        once = t - damping * twice;
        factor = 1 - damping * once;
    } else {
        factor = math::exp(-x);
        once = (1 - factor) / damping;
        twice = (t - once) / damping;
    }
}

/// In the body's axes the angular momentum L = I ω turns backward: L′ = R(ω̄ h)⁻¹ L, where ω̄ is the mean of
/// the spins before and after. That is solved by fixed-point iteration. A turn keeps |L|, and since L′ − L is
/// normal to ω̄, the energy changes by ω̄ · (L′ − L) = 0. The iteration has the form of Euler's equations,
/// whose coefficients are at most 1, so it converges however slender the body is.
Quat spin_freely(const Vec3& moments, Vec3& spin, double seconds) {
    if (moments.x == moments.y && moments.y == moments.z) return turn_by(spin * seconds);
    const Vec3 coupling{(moments.y - moments.z) / moments.x, (moments.z - moments.x) / moments.y,
                        (moments.x - moments.y) / moments.z};
    const int count = 1 + static_cast<int>(min(length(spin) * seconds / largest_free_turn, most_free_turns));
    Quat whole;
    for (int done = 0; done < count; ++done) {
        const Vec3 before = spin;
        Quat turn;
        for (int iteration = 0; iteration < most_midpoint_iterations; ++iteration) {
            const Vec3 guess = spin, sum = before + spin;
            turn = turn_by(sum * (0.5 * seconds / count));
            const Vec3 products{turn.v.y * sum.z, turn.v.z * sum.x, turn.v.x * sum.y};
            spin = before + scaled(coupling, products) / turn.w;
            if (squared_length(spin - guess) <= square(midpoint_precision) * squared_length(spin)) break;
        }
        whole = whole * turn;
    }
    return whole;
}

bool tumbles_in_parts(const BodyKind& kind, const BodyState& state, std::size_t body, double seconds) {
    constexpr double least_wobble = 1e-6;  // rad between the spin and the angular momentum
    const Vec3 spin = rotate(inverse(state.pose[body].rotation * kind.axes), state.angular_velocity[body]),
               momentum = scaled(kind.moments, spin);
    return length(spin) * seconds >= largest_free_turn &&
           length(cross(spin, momentum)) > least_wobble * length(spin) * length(momentum);
}

void fly(const BodyKind& kind, BodyState& state, std::size_t body, const Vec3& gravity, double seconds) {
    Vec3 &velocity = state.velocity[body], &spin = state.angular_velocity[body];
    Pose& pose = state.pose[body];
    const Decay linear(kind.linear_damping, seconds);
    const Vec3 shift = velocity * linear.once + gravity * linear.twice;
    velocity = velocity * linear.factor + gravity * linear.once;
    if (spin == Vec3{}) {
        pose.position += shift;
        return;
    }

    // Damping only slows the clock of the free motion.
    const Decay angular(kind.angular_damping, seconds);
    if (kind.moments.x == kind.moments.y && kind.moments.y == kind.moments.z) {
        displace(kind, pose, shift, from_rotation_vector(spin * angular.once));
    } else {
        const Quat principal = pose.rotation * kind.axes;
        Vec3 own_spin = rotate(inverse(principal), spin);
        const Quat turned = principal * spin_freely(kind.moments, own_spin, angular.once);
        displace(kind, pose, shift, turned * inverse(principal));
        spin = rotate(normalized(turned), own_spin);
    }
    spin *= angular.factor;
}

void fly(const BodyKind& kind, BodyState& state, std::size_t body, const Vec3& gravity, const Wrench& load,
         double seconds) {
    const Wrench half{.angular = load.angular * (seconds / 2)};
    apply_impulse(kind, state, body, half);
    fly(kind, state, body, gravity + load.linear / kind.mass, seconds);
    apply_impulse(kind, state, body, half);
}

}  // namespace sim::rigid
