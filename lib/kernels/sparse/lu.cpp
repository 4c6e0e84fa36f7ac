// Eigen's supernodal LU. Its header is slow to compile, so no other file includes it.
#include <Eigen/SparseLU>

#include "kernels/sparse/linear_solver.hpp"

namespace sim::sparse {
namespace {

class Lu final : public LinearSolver {
public:
    explicit Lu(const BlockMatrix& matrix)
        : matrix_(matrix), size_(3 * static_cast<Eigen::Index>(matrix.size())), entries_(size_, size_) {
        copy_entries();
        factors_.isSymmetric(true);
        factors_.setPivotThreshold(0);  // a positive definite matrix needs no exchange of rows
        factors_.analyzePattern(entries_);
    }

    bool prepare() override {
        copy_entries();
        factors_.factorize(entries_);
        return factors_.info() == Eigen::Success;
    }

    double solve(std::span<const Vec3> right, std::span<Vec3> solution) override {
        Eigen::VectorXd numbers(size_);
        for (Eigen::Index row = 0; row < size_; ++row)
            numbers[row] = right[row / 3][static_cast<int>(row % 3)];
        const Eigen::VectorXd solved = factors_.solve(numbers);
        for (Eigen::Index row = 0; row < size_; ++row)
            solution[row / 3][static_cast<int>(row % 3)] = solved[row];
        return 0;
    }

private:
    /// Eigen stores columns, which by symmetry are our rows.
    void copy_entries() {
        entries_.setZero();
        for (Eigen::Index column = 0; column < size_; ++column) {
            entries_.startVec(column);
            const auto others = matrix_.columns(column / 3);
            for (std::size_t place = 0; place < others.size(); ++place) {
                const Vec3& numbers = matrix_.blocks(column / 3)[place][static_cast<int>(column % 3)];
                for (int axis = 0; axis < 3; ++axis) {
                    entries_.insertBack(3 * Eigen::Index{others[place]} + axis, column) = numbers[axis];
                }
            }
        }
        entries_.finalize();
    }

    const BlockMatrix& matrix_;
    Eigen::Index size_;
    Eigen::SparseMatrix<double> entries_;
    Eigen::SparseLU<Eigen::SparseMatrix<double>> factors_;
};

}  // namespace

std::unique_ptr<LinearSolver> make_lu(const BlockMatrix& matrix) { return std::make_unique<Lu>(matrix); }

}  // namespace sim::sparse
