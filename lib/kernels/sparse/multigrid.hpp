// An approximate inverse for the matrix of a solid, at a cost in time and memory that is linear in its rows.
//
// A Cholesky factor of n points in space has n^(4/3) numbers and takes n² operations. So a large matrix is
// only *smoothed*, and what that leaves is solved on a grid of twice the spacing, and so on, until a factor
// is cheap: one V-cycle of geometric multigrid, with Galerkin's coarse matrices and Chebyshev's smoother
// (Adams et al. 2003).
#pragma once

#include "kernels/sparse/linear_solver.hpp"

namespace sim::sparse {

/// `places` are in units in which the first coarse grid has its points at whole numbers. A row that
/// `is_fixed` has only its diagonal, and zero on the right. All three outlive the solver. Its `solve` is
/// linear, symmetric and positive, and exact for a small matrix.
std::unique_ptr<LinearSolver> make_multigrid(const BlockMatrix& matrix, std::span<const Vec3> places,
                                             std::span<const std::uint8_t> is_fixed);

}  // namespace sim::sparse
