// One substep of implicit Euler as a minimisation (Baraff and Witkin 1998; Gast et al. 2015, "Optimization
// integrator for large time steps"). The positions x after a substep h minimise
//
//     ½ Σ m |x − y|² / h²  +  E(x)
//
// where y is where the particles would land in free flight, and E is the elastic energy. Newton's method
// finds them, and a line search makes each of its steps go downhill, so no substep is too long to be stable.
//
// A factorised Hessian is dear to make and cheap to use, so each serves for a few more steps, corrected by
// what the gradients since have shown (L-BFGS; Liu, Bouaziz and Kavan 2017).
#pragma once

#include "kernels/cloth/solver.hpp"
#include "kernels/cloth/solvers/elasticity.hpp"
#include "kernels/sparse/linear_solver.hpp"

namespace sim::cloth {

class Newton {
public:
    /// For substeps of `substep` seconds, or shorter ones. The model and the elasticity outlive it.
    Newton(const Implicit& settings, const Model& model, Elasticity& elasticity, double substep);
    Newton(const Newton&) = delete;
    Newton& operator=(const Newton&) = delete;

    /// The next call of `minimize` makes a Hessian of its own, instead of first trying the one before.
    void forget_hessian() { has_hessian_ = false; }

    /// `position` comes in as y. The search starts at y − push, which is right for a cloth at rest.
    /// Throws Divergence.
    Convergence minimize(double substep, std::span<const Vec3> push, std::span<Vec3> position);

private:
    /// A step that was taken, and how it changed the gradient.
    struct Secant {
        std::vector<Vec3> step, change;
        double curvature = 0;  ///< their inner product
        double weight = 0;     ///< scratch
    };

    /// Returns the objective, and leaves its gradient in `gradient`.
    double evaluate(std::span<const Vec3> position, std::span<Vec3> gradient);
    void make_hessian();
    /// Returns Newton's decrement √(gᵀ H⁻¹ g / mass), in m/s: the root mean square error of the velocities,
    /// at most.
    double find_direction();
    /// False if no step along the direction goes downhill.
    bool search_line(std::span<Vec3> position);
    /// Keeps the secant of the step from `position` to the trial.
    void remember_secant(std::span<const Vec3> position);

    const Model& model_;
    Elasticity& elasticity_;
    int most_iterations_;
    double tolerance_;
    std::size_t most_secants_;
    double free_mass_ = 0;  ///< kg
    BendingHessian bending_;

    std::vector<double> inertia_;  ///< N/m; m / h², or 1 for a particle that cannot move
    sparse::BlockMatrix hessian_;
    std::unique_ptr<sparse::LinearSolver> linear_solver_;
    bool has_hessian_ = false;

    double objective_ = 0;  ///< J
    double slope_ = 0;      ///< J; of the objective along the whole direction
    std::vector<Vec3> landing_, gradient_, direction_, right_, trial_, trial_gradient_;
    std::vector<Secant> secants_;
    std::size_t secant_count_ = 0;
};

}  // namespace sim::cloth
