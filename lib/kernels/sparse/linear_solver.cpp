// The choice of a method, and the iterative ones. Each of these starts from zero, and divides by the 3×3
// blocks of the diagonal.
#include "kernels/sparse/linear_solver.hpp"

#include <algorithm>
#include <cassert>
#include <functional>

#include "kernels/parallel/parallel.hpp"

namespace sim::sparse {
namespace {

/// An iteration ends once eᵀ A e is surely below this share of xᵀ A x, which is an error of 3%.
constexpr double squared_accuracy = 1e-3;
constexpr std::size_t row_grain = 256;

class IterativeSolver : public LinearSolver {
public:
    IterativeSolver(const LinearSettings& settings, const LinearSystem& system)
        : settings_(settings), system_(system), inverses_(size()), residual_(size()), step_(size()) {}

    bool prepare() override {
        parallel_for(size(), row_grain,
                     [&](std::size_t row) { inverses_[row] = inverse(system_.matrix.at(row, row)); });
        return true;
    }

    double solve(std::span<const Vec3> right, std::span<Vec3> solution) final {
        assert(right.size() == size() && solution.size() == size());
        std::ranges::fill(solution, Vec3{});
        std::ranges::fill(step_, Vec3{});
        std::ranges::copy(right, residual_.begin());
        double error = error_bound();
        for (int iteration = 0; iteration < settings_.iterations; ++iteration) {
            if (!(error > squared_accuracy * inner_product(right, solution))) break;
            iterate(iteration, right, solution);
            error = error_bound();
        }
        return error;
    }

protected:
    /// Improves the solution, and leaves its residual.
    virtual void iterate(int iteration, std::span<const Vec3> right, std::span<Vec3> solution) = 0;

    std::size_t size() const { return system_.matrix.size(); }

    template <class Term>
    double sum_over_rows(const Term& term) const {
        const auto of_block = [&](std::size_t begin, std::size_t end) {
            double sum = 0;
            for (std::size_t row = begin; row < end; ++row) sum += term(row);
            return sum;
        };
        return parallel_reduce(size(), row_grain, 0.0, of_block, std::plus());
    }

    void find_residual(std::span<const Vec3> right, std::span<const Vec3> solution) {
        parallel_for(size(), row_grain, [&](std::size_t row) {
            residual_[row] = right[row] - system_.matrix.row_times(row, solution);
        });
    }

    LinearSettings settings_;
    LinearSystem system_;
    std::vector<Mat3> inverses_;  ///< of the diagonal blocks
    std::vector<Vec3> residual_;
    std::vector<Vec3> step_;  ///< along which the solution moved last

private:
    /// eᵀ A e = rᵀ A⁻¹ r, and A is at least its positive diagonal.
    double error_bound() const {
        return sum_over_rows(
            [&](std::size_t row) { return squared_length(residual_[row]) / system_.diagonal[row]; });
    }
};

/// Conjugate gradients, preconditioned by the diagonal blocks D. With z = D⁻¹r, the direction p = z + βp, for
/// β = r·z over its last value, is A-orthogonal to all earlier ones. So the exact line search along it, α =
/// r·z / p·Ap, spoils none of their work.
class ConjugateGradients final : public IterativeSolver {
public:
    using IterativeSolver::IterativeSolver;

private:
    void iterate(int iteration, std::span<const Vec3> /*right*/, std::span<Vec3> solution) override {
        scratch_.resize(size());
        const double fit = sum_over_rows([&](std::size_t row) {
            scratch_[row] = inverses_[row] * residual_[row];
            return dot(scratch_[row], residual_[row]);
        });
        const double kept = iteration == 0 ? 0 : fit / last_fit_;
        last_fit_ = fit;
        parallel_for(size(), row_grain,
                     [&](std::size_t row) { step_[row] = scratch_[row] + step_[row] * kept; });
        const double curvature = sum_over_rows([&](std::size_t row) {
            scratch_[row] = system_.matrix.row_times(row, step_);
            return dot(scratch_[row], step_[row]);
        });
        const double stride = curvature > 0 ? fit / curvature : 0;
        add_multiple(solution, step_, stride);
        add_multiple(residual_, scratch_, -stride);
    }

    std::vector<Vec3> scratch_;
    double last_fit_ = 0;
};

/// Sweeps the rows in order, so it has no use for a second thread.
class GaussSeidel final : public IterativeSolver {
public:
    using IterativeSolver::IterativeSolver;

private:
    void iterate(int /*iteration*/, std::span<const Vec3> right, std::span<Vec3> solution) override {
        for (std::size_t row = 0; row < size(); ++row) {
            solution[row] += inverses_[row] * (right[row] - system_.matrix.row_times(row, solution));
        }
        find_residual(right, solution);
    }
};

/// Jacobi's method with Chebyshev's acceleration (Wang 2015, "A Chebyshev semi-iterative approach for
/// accelerating projective and position-based dynamics"). A spectral radius of zero leaves the plain method.
class Jacobi final : public IterativeSolver {
public:
    using IterativeSolver::IterativeSolver;

    bool prepare() override {
        double least_share = 1;
        for (std::size_t row = 0; row < size(); ++row) {
            const double own = system_.diagonal[row];
            least_share = min(least_share, own / (trace(system_.matrix.at(row, row)) - 2 * own));
        }
        const double bound = 1 - relaxation() * least_share;
        radius_ = settings_.method == Method::jacobi ? 0 : settings_.spectral_radius.value_or(bound);
        return IterativeSolver::prepare();
    }

private:
    /// A term over n rows is at most n times its own diagonal blocks, so steps of 2 / n always converge.
    double relaxation() const { return min(1.0, 2.0 / system_.widest_term); }

    void iterate(int iteration, std::span<const Vec3> right, std::span<Vec3> solution) override {
        weight_ = iteration == 0 ? 1 : 4 / (4 - square(radius_) * (iteration == 1 ? 2 : weight_));
        const double stride = weight_ * relaxation();
        parallel_for(size(), row_grain, [&](std::size_t row) {
            step_[row] = inverses_[row] * residual_[row] * stride + step_[row] * (weight_ - 1);
            solution[row] += step_[row];
        });
        find_residual(right, solution);
    }

    double radius_ = 0, weight_ = 1;
};

}  // namespace

std::unique_ptr<LinearSolver> make_iterative(const LinearSettings& settings, const LinearSystem& system) {
    if (settings.method == Method::conjugate_gradients)
        return std::make_unique<ConjugateGradients>(settings, system);
    if (settings.method == Method::gauss_seidel) return std::make_unique<GaussSeidel>(settings, system);
    return std::make_unique<Jacobi>(settings, system);
}

std::unique_ptr<LinearSolver> make_linear_solver(const LinearSettings& settings, const LinearSystem& system) {
    if (settings.method == Method::cholesky) return make_cholesky(system);
    if (settings.method == Method::lu) return make_lu(system.matrix);
    return make_iterative(settings, system);
}

}  // namespace sim::sparse
