// The drag of the air on a strand, with the Reynolds number Re of the flow across it.
//
// Across it, only that flow counts (Hoerner's cross-flow principle), with the coefficient of a cylinder: 1 +
// 10 Re^(−2/3), White's fit to measurements from Re = 1 to 250,000. A hair in a breeze is at Re = 10, and has
// three times the coefficient of a rope. Along it, skin friction is μ (1.5 + 2.7 √Re) times the speed for
// each metre: the second term is that of a yawed cylinder (Taylor 1952), and the first about that of one in
// line with the flow (Glauert and Lighthill 1955).
#pragma once

#include "kernels/math/functions.hpp"
#include "kernels/rods/rod.hpp"

namespace sim::rods {

/// An acceleration of `rate` × (`toward` − the velocity).
struct Drag {
    double rate = 0;  ///< 1/s
    Vec3 toward;      ///< m/s
};

/// The wind on one rod at one time.
class Air {
public:
    /// The rod has a wind.
    Air(const Rod& rod, double time)
        : flow_(rod.air(), time),
          diameter_(2 * rod.settings().radius),
          air_density_(rod.settings().wind->air_density),
          per_viscosity_(air_density_ > 0 ? rod.settings().wind->drag * 4 /
                                                (pi * square(diameter_) * rod.settings().material.density)
                                          : 0) {}

    Drag drag_on(const Vec3& position, const Vec3& velocity, const Vec3& tangent) const {
        constexpr double viscosity = 1.81e-5;  // Pa·s, of air at 20 °C
        const Vec3 flow = flow_.at(position) - velocity, along = tangent * dot(flow, tangent),
                   across = flow - along;
        const double reynolds = air_density_ * length(across) * diameter_ / viscosity;
        const double for_across = reynolds / 2 + 5 * math::cbrt(reynolds),
                     for_along = 1.5 + 2.7 * sqrt(reynolds);
        const double greater = max(for_across, for_along);
        return {per_viscosity_ * viscosity * greater,
                velocity + (across * for_across + along * for_along) * (1 / greater)};
    }

private:
    VelocityField flow_;
    double diameter_, air_density_;
    double per_viscosity_;  ///< m/kg: the factor on the drag, over the strand's mass for a metre
};

}  // namespace sim::rods
