#include "kernels/math/dense.hpp"

#include <Eigen/Cholesky>

namespace sim {

bool solve_positive_definite(std::span<double> matrix, std::span<double> right) {
    const auto size = static_cast<Eigen::Index>(right.size());
    Eigen::Map<Eigen::MatrixXd> by_columns(matrix.data(), size, size);
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>, Eigen::Upper> factor(by_columns);
    if (factor.info() != Eigen::Success) return false;
    Eigen::Map<Eigen::VectorXd> vector(right.data(), size);
    factor.solveInPlace(vector);
    return true;
}

}  // namespace sim
