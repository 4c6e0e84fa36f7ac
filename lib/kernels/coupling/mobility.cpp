#include "kernels/coupling/mobility.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace sim::coupling {
namespace {

using Matrix6 = Eigen::Matrix<double, 6, 6>;

SpatialMatrix spatial_matrix_of(const Matrix6& matrix) {
    SpatialMatrix spatial;
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) {
            spatial.linear[row][column] = matrix(row, column);
            spatial.mixed[row][column] = matrix(row, 3 + column);
            spatial.angular[row][column] = matrix(3 + row, 3 + column);
        }
    }
    return spatial;
}

}  // namespace

// With the mass matrix R Rᵀ, the trials are the columns of R, and Rᵀ × mobility × R is the identity for a
// free body.
Restraint measure_restraint(double mass, const Mat3& inertia, double energy, double least,
                            FunctionRef<Twist(const Wrench&)> response_to) {
    Matrix6 masses = Matrix6::Identity() * mass, responses;
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) masses(3 + row, 3 + column) = inertia[row][column];
    }
    const Matrix6 root = masses.llt().matrixL();
    const double size = sqrt(2 * energy);
    for (int k = 0; k < 6; ++k) {
        const auto [linear, angular] =
            response_to(Wrench{{root(0, k), root(1, k), root(2, k)}, {root(3, k), root(4, k), root(5, k)}} *
                        size) *
            (1 / size);
        responses.col(k) << linear.x, linear.y, linear.z, angular.x, angular.y, angular.z;
    }
    const Matrix6 shown = root.transpose() * responses;
    const Eigen::SelfAdjointEigenSolver<Matrix6> modes((shown + shown.transpose()) / 2);
    const Eigen::Matrix<double, 6, 1> shares = modes.eigenvalues().cwiseMax(least).cwiseMin(1.0);
    const Matrix6 impulses = root * modes.eigenvectors(),
                  velocities = root.transpose().triangularView<Eigen::Upper>().solve(modes.eigenvectors());
    return {spatial_matrix_of(velocities * shares.asDiagonal() * velocities.transpose()),
            spatial_matrix_of(impulses * shares.cwiseInverse().asDiagonal() * impulses.transpose())};
}

}  // namespace sim::coupling
