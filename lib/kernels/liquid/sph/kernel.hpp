// The smoothing kernel, which is Wendland's C2, and the units of this folder.
//
// Lengths are in *spacings* of the seeded lattice, times in substeps, and masses in particles. So the rest
// density is 1, and a velocity is a Courant number.
#pragma once

#include "kernels/math/vector.hpp"

namespace sim::liquid::sph {

inline constexpr float spacings_in_cell = 2;

/// The kernel's radius, within which a particle has 56 neighbours.
inline constexpr float support = 2.4F;

/// These three are not normalised. `slope` is the fall of `height` with the distance, over that distance.
template <class T>
SIM_INLINE T kernel_height(const T& distance) {
    const T share = distance * T(1 / support);
    return square(square(max(T(1) - share, T(0)))) * (T(4) * share + T(1));
}
template <class T>
SIM_INLINE T kernel_slope(const T& distance) {
    const T rest = max(T(1) - distance * T(1 / support), T(0));
    return square(rest) * rest * T(20 / square(support));
}
/// Weighs the dashpot between two particles. With the kernel's own slope, the lattice would shear 16% more
/// easily along its axes than a disordered liquid does.
template <class T>
SIM_INLINE T dashpot_weight(const T& squared_distance) {
    return square(square(max(T(1) - squared_distance * T(1 / square(support)), T(0))));
}

/// The factors that make the sums right.
struct KernelScales {
    float height = 0;   ///< the lattice has a density of 1
    float slope = 0;    ///< and exact gradients of linear fields
    float dashpot = 0;  ///< the dashpots have a kinematic viscosity of 1
    /// The lattice's sums of the squared gradients, and of the dashpots along one axis.
    float squared_gradients = 0, dashpots = 0;
    float wall_density = 0;  ///< what the lattice's first layer gets from its images in a wall
};

const KernelScales& kernel_scales();

/// How near a particle may come to a solid or a wall. One in the bulk keeps about twice that by its pressure.
inline constexpr float least_clearance = 0.25F;

/// Turns the units of this folder into SI.
struct Units {
    double length = 0;   ///< m
    double time = 0;     ///< s
    double density = 0;  ///< kg/m³

    double speed() const { return length / time; }
    double pressure() const { return density * square(speed()); }
    double mass() const { return density * length * length * length; }
    double impulse() const { return mass() * speed(); }
};

}  // namespace sim::liquid::sph
