// Small dense systems of equations.
#pragma once

#include <span>

namespace sim {

/// Replaces `right` by the solution for a symmetric matrix, of which it reads the entries
/// [row × size + column] with column ≤ row, and overwrites them. False unless it is positive definite.
[[nodiscard]] bool solve_positive_definite(std::span<double> matrix, std::span<double> right);

}  // namespace sim
