// The force between a person and another, or a wall (Helbing, Farkas and Vicsek 2000).
#pragma once

#include "kernels/crowd/neighbors.hpp"
#include "kernels/crowd/settings.hpp"

namespace sim::crowd {

/// A repulsion is left out where it has fallen by this power of e, to a thousandth.
inline constexpr double faded_exponent = 7;

/// e to the x, to a part in 100,000 for |x| up to 7, from arithmetic that is the same in every lane.
template <class T>
SIM_INLINE T exponential(const T& x) {
    const T y = x * T(1.0 / 32);
    const T root =
        T(1) + y * (T(1) + y * (T(1.0 / 2) + y * (T(1.0 / 6) + y * (T(1.0 / 24) + y * T(1.0 / 120)))));
    return square(square(square(square(square(root)))));
}

struct ForceLaw {
    double strength;      ///< N at first touch
    double decay;         ///< 1/m
    double stiffness;     ///< N/m
    double friction;      ///< N·s/m²
    double most_damping;  ///< N·s/m; more friction would reverse the sliding within a substep

    /// `away` is the unit vector from the other, `overlap` is negative across a gap, `sliding` is the other's
    /// relative velocity, and `weight` scales the social part.
    template <class T>
    SIM_INLINE Vector2<T> force(const Vector2<T>& away, const T& overlap, const Vector2<T>& sliding,
                                const T& weight) const {
        const T exponent = overlap * T(decay), pressed = max(overlap, T(0));
        const T social =
            select(exponent > T(-faded_exponent), exponential(min(exponent, T(faded_exponent))), T(0));
        const T damping = min(T(friction) * pressed, T(most_damping));
        const Vector2<T> tangent = perpendicular(away);
        return away * (T(strength) * weight * social + T(stiffness) * pressed) +
               tangent * (damping * dot(sliding, tangent));
    }
};

/// The force on each slot from its neighbours, in newtons. An urge points along a slot's wish, and has length
/// 1 for somebody who walks freely. It scales the social part, so that somebody who waits, or has arrived,
/// stays put until touched, and somebody who insists goes on until touching.
void push_by_people(const ForceLaw& law, double rear_weight, const Neighbors& neighbors,
                    std::span<const Vec2> urges, std::span<Vec2> pushes);

/// s. Short enough for the stiffest contact between packed people, and for the relaxation.
double longest_substep(const SocialForce& forces);

}  // namespace sim::crowd
