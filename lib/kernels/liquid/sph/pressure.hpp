// The two solves of divergence-free SPH (Bender and Koschier 2015): one keeps the density from changing, and
// the other takes out the error that it has gathered. No pressure is negative.
//
// Both have one symmetric matrix, to which the carriers add their response, and are solved by projected
// conjugate gradients. The kernel cannot see a checkerboard of pressures, which an exact solve would blow up.
// So the matrix also has a small Laplacian, on the change from the first guess.
#pragma once

#include "kernels/liquid/sph/stage.hpp"

namespace sim::liquid::sph {

/// What one substep hands to the next, by particle.
struct Pressures {
    Scalars lasting;  ///< of the first solve; it comes in smoothed, as the guess
    Scalars whole;    ///< of both
    /// The rate at which the second solve has set the liquid swelling, which the first leaves alone. If it
    /// undid that, it would take no pressure, and leave all the weight to the second.
    Scalars swelling;
};

class PressureSolver {
public:
    /// The carriers get their impulses.
    void solve(const Stage& stage, Rows& velocities, Pressures& pressures);

    /// The first solve alone, closely and with no guess. No carrier may yield.
    void solve_from_nothing(const Stage& stage, Rows& velocities, Scalars& pressures);

private:
    void begin(const Stage& stage, Rows& velocities);
    void take_guess(const Stage& stage, Scalars& guesses, Rows& velocities);
    void correct_density(const Stage& stage, Pressures& pressures);
    void find_kicks(const Stage& stage, Scalars& pressures);
    void kick(const Stage& stage, float share, Rows& velocities);
    /// Finds the kicks too.
    void find_response(const Stage& stage, Scalars& pressures, float smoothing);
    void find_diagonal(const Stage& stage);
    float jacobi_step(std::size_t particle) const;
    /// Until the residual has fallen to this share of itself.
    void descend(const Stage& stage, double share, int most_iterations);
    float pressure_of(std::size_t particle) const;

    Scalars guesses_, changes_;  ///< whose sum is the pressure
    Scalars wanted_;             ///< the compression that the changes are to remove
    Scalars residuals_, directions_;
    Scalars responses_;  ///< how some pressures change the rate of compression
    Scalars inverse_diagonal_;
    Rows kicks_;
    std::vector<coupling::Wrench> impulses_;
    std::vector<coupling::Twist> motions_;
};

}  // namespace sim::liquid::sph
