// The drag of the air on a strand. Only the flow across it counts (Hoerner's cross-flow principle), with the
// coefficient of a cylinder: 1 + 10 Re^(−2/3), White's fit to measurements from Re = 1 to 250,000. A hair in
// a breeze is at Re = 10, and has three times the coefficient of a rope.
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
          per_speed_(air_density_ * rod.settings().wind->drag * 2 /
                     (pi * diameter_ * rod.settings().material.density)) {}

    Drag drag_on(const Vec3& position, const Vec3& velocity, const Vec3& tangent) const {
        constexpr double viscosity = 1.81e-5;  // Pa·s, of air at 20 °C
        const Vec3 flow = flow_.at(position) - velocity, across = flow - tangent * dot(flow, tangent);
        const double speed = length(across), reynolds = air_density_ * speed * diameter_ / viscosity;
        if (reynolds == 0) return {};
        return {per_speed_ * speed * (1 + 10 / square(math::cbrt(reynolds))), velocity + across};
    }

private:
    VelocityField flow_;
    double diameter_, air_density_;
    double per_speed_;  ///< 1/m
};

}  // namespace sim::rods
