// Decompositions of small dense matrices.
#pragma once

#include <span>

#include "kernels/math/matrix.hpp"

namespace sim {

/// Replaces `right` by the solution for a symmetric matrix, of which it reads the entries
/// [row × size + column] with column ≤ row, and overwrites them. False unless it is positive definite.
[[nodiscard]] bool solve_positive_definite(std::span<double> matrix, std::span<double> right);

/// R of A = R S: with A = U Σ Vᵀ it is U Vᵀ, unless that is a reflection. `a` must be finite.
Mat3 polar_rotation(const Mat3& a);

}  // namespace sim
