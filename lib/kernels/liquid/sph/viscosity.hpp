// Viscosity as dashpots along the lines between particles, taken implicitly (after Weiler, Koschier, Brand
// and Bender 2018). They keep momentum and angular momentum, and do nothing to a rigid motion.
#pragma once

#include "kernels/liquid/sph/stage.hpp"

namespace sim::liquid::sph {

class ViscositySolver {
public:
    /// `viscosity` is kinematic. The `pressures` are expected to act in this substep; without them, a liquid
    /// at rest would seem to be falling past its walls.
    void solve(const Stage& stage, float viscosity, Scalars& pressures, Rows& velocities);

    /// Damps the jostling of neighbours, by the dashpots applied twice. A smooth flow hardly feels it.
    void calm(const Stage& stage, Rows& velocities);

private:
    /// A velocity or an impulse for each particle and each carrier, the latter in SI.
    template <class OfCarrier>
    struct Unknowns {
        Rows particles;
        std::vector<OfCarrier> carriers;
    };
    using Velocities = Unknowns<coupling::Twist>;
    using Impulses = Unknowns<coupling::Wrench>;

    float drag_of(const Contact& contact) const;
    void find_first_residual(const Stage& stage, Scalars& pressures, const Rows& velocities);
    void find_preconditioner(const Stage& stage);
    /// Returns the product of the residual with what it makes of it.
    double precondition(const Stage& stage);
    /// Returns the product of the direction with its response.
    double find_response(const Stage& stage);
    void descend(const Stage& stage, Rows& velocities);

    float viscosity_ = 0;
    Velocities direction_, preconditioned_;
    Impulses residual_, response_;
    std::vector<coupling::Wrench> taken_;  ///< by the carriers
    Scalars particle_weights_;
    std::vector<double> carrier_weights_;  ///< zero for one that is dry
};

}  // namespace sim::liquid::sph
