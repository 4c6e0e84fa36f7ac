#include "kernels/math/dense.hpp"

#include <cassert>

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/SVD>

namespace sim {

bool solve_positive_definite(std::span<double> matrix, std::span<double> right) {
    assert(matrix.size() == square(right.size()));
    const auto size = static_cast<Eigen::Index>(right.size());
    Eigen::Map<Eigen::MatrixXd> by_columns(matrix.data(), size, size);
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>, Eigen::Upper> factor(by_columns);
    if (factor.info() != Eigen::Success) return false;
    Eigen::Map<Eigen::VectorXd> vector(right.data(), size);
    factor.solveInPlace(vector);
    return true;
}

Mat3 polar_rotation(const Mat3& a) {
    Eigen::Matrix3d matrix;
    matrix << a.x.x, a.x.y, a.x.z, a.y.x, a.y.y, a.y.z, a.z.x, a.z.y, a.z.z;
    const Eigen::JacobiSVD<Eigen::Matrix3d> svd(matrix, Eigen::ComputeFullU | Eigen::ComputeFullV);
    Eigen::Matrix3d u = svd.matrixU();
    if (u.determinant() * svd.matrixV().determinant() < 0) u.col(2) *= -1;
    const Eigen::Matrix3d r = u * svd.matrixV().transpose();
    return {{r(0, 0), r(0, 1), r(0, 2)}, {r(1, 0), r(1, 1), r(1, 2)}, {r(2, 0), r(2, 1), r(2, 2)}};
}

}  // namespace sim
