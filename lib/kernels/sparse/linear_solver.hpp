// Solves A x = b for a positive definite matrix whose blocks keep their places while their values change.
#pragma once

#include <memory>

#include "kernels/sparse/block_matrix.hpp"
#include "kernels/sparse/linear_settings.hpp"

namespace sim::sparse {

/// A is a positive diagonal plus a sum of positive semi-definite terms, as inertia and stiffness are.
/// What it refers to outlives the solver.
struct LinearSystem {
    const BlockMatrix& matrix;
    std::span<const double> diagonal;  ///< that positive diagonal, a number for each row of blocks
    int widest_term = 1;               ///< the most rows that one term couples
    std::span<const Vec3> places;      ///< of the rows' points; coupled ones are near each other
    bool is_layered = false;           ///< whether they lie on the planes of a lattice
};

class LinearSolver {
public:
    virtual ~LinearSolver() = default;

    /// To be called when the matrix has new values. False if rounding has made it singular.
    [[nodiscard]] virtual bool prepare() = 0;
    /// Returns a bound on eᵀ A e, where e is the error of the solution; zero for a direct method.
    virtual double solve(std::span<const Vec3> right, std::span<Vec3> solution) = 0;
};

std::unique_ptr<LinearSolver> make_linear_solver(const LinearSettings& settings, const LinearSystem& system);

// These are the direct methods among which make_linear_solver chooses.
std::unique_ptr<LinearSolver> make_cholesky(const LinearSystem& system);
std::unique_ptr<LinearSolver> make_lu(const BlockMatrix& matrix);
std::unique_ptr<LinearSolver> make_iterative(const LinearSettings& settings, const LinearSystem& system);

}  // namespace sim::sparse
