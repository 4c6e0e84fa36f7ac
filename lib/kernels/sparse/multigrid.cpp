#include "kernels/sparse/multigrid.hpp"

#include <algorithm>
#include <map>

#include "kernels/math/random.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/sparse/dissection.hpp"

namespace sim::sparse {
namespace {

constexpr std::size_t grid_grain = 256;

/// A factor is taken while it costs no more than so many products of blocks, which take about a second.
/// Beyond that, the V-cycles that do its work are quicker. Of more rows than the second number, only a thin
/// solid has such a factor, and the search for it is not worth its time.
constexpr double most_factor_products = 1.5e8;
constexpr std::size_t most_rows_to_factorize = 50'000, always_factorized_rows = 1000;

/// The smoother damps the eigenvalues from this share of the largest up, by a polynomial of this degree.
constexpr double smoothed_share = 0.08;
constexpr int smoothing_degree = 2;
/// The power method falls short of the largest eigenvalue, by less than this factor after so many rounds.
constexpr int power_rounds = 12;
constexpr double power_margin = 1.15;

/// At a ragged border two coarse points may serve the same few rows, which makes their matrix singular. This
/// share of the diagonal is added.
constexpr double coarse_shift = 1e-12;

bool has_cheap_factor(const BlockMatrix& matrix, std::span<const Vec3> places) {
    if (matrix.size() <= always_factorized_rows) return true;
    if (matrix.size() > most_rows_to_factorize) return false;
    const Dissection order =
        dissect([&](std::uint32_t row) { return matrix.columns(row); }, places, 16, Cuts::between_layers);
    const auto sixth_of_cube = [](std::size_t count) {
        return static_cast<double>(count * count * count) / 6;
    };
    double products = 0;
    for (const Separator& separator : order.separators)
        products +=
            sixth_of_cube(separator.rows.size()) - sixth_of_cube(separator.rows.size() - separator.own);
    return products <= most_factor_products;
}

/// A sparse matrix of numbers, by rows.
struct Weights {
    struct Entry {
        std::uint32_t column = 0;
        double weight = 0;
    };
    std::vector<std::vector<Entry>> rows;

    Vec3 row_times(std::size_t row, std::span<const Vec3> vector) const {
        Vec3 sum;
        for (const auto& [column, weight] : rows[row]) sum += vector[column] * weight;
        return sum;
    }
};

class Multigrid final : public LinearSolver {
public:
    Multigrid(const BlockMatrix& matrix, std::span<const Vec3> places, std::span<const std::uint8_t> is_fixed)
        : matrix_(matrix),
          inverse_diagonal_(matrix.size()),
          residual_(matrix.size()),
          stride_(matrix.size()) {
        find_weights(places, is_fixed);
        std::vector<std::vector<std::uint32_t>> neighbors(coarse_places_.size());
        parallel_for(neighbors.size(), grid_grain, [&](std::size_t row) {
            std::vector<std::uint32_t> columns;
            for (const std::uint32_t fine : reached_from(row)) {
                for (const Weights::Entry& entry : prolongation_.rows[fine]) columns.push_back(entry.column);
            }
            std::ranges::sort(columns);
            neighbors[row].assign(columns.begin(), std::unique(columns.begin(), columns.end()));
        });
        coarse_matrix_ = BlockMatrix(std::move(neighbors));
        coarse_right_.resize(coarse_places_.size());
        coarse_solution_.resize(coarse_places_.size());
        if (!coarse_places_.empty()) coarse_ = make_multigrid(coarse_matrix_, coarse_places_, {});
    }

    bool prepare() override {
        parallel_for(matrix_.size(), grid_grain,
                     [&](std::size_t row) { inverse_diagonal_[row] = inverse(matrix_.at(row, row)); });
        find_largest_eigenvalue();
        parallel_for(coarse_matrix_.size(), grid_grain / 8, [&](std::size_t row) { fill_coarse_row(row); });
        return !coarse_ || coarse_->prepare();
    }

    double solve(std::span<const Vec3> right, std::span<Vec3> solution) override {
        std::ranges::fill(solution, Vec3{});
        smooth(right, solution, true);
        if (coarse_) {
            find_residual(right, solution);
            parallel_for(coarse_right_.size(), grid_grain, [&](std::size_t row) {
                coarse_right_[row] = restriction_.row_times(row, residual_);
            });
            coarse_->solve(coarse_right_, coarse_solution_);
            parallel_for(solution.size(), 4 * grid_grain, [&](std::size_t row) {
                solution[row] += prolongation_.row_times(row, coarse_solution_);
            });
        }
        smooth(right, solution, false);
        return infinity;
    }

private:
    /// Each row is interpolated from the corners of its cell of the coarse grid.
    void find_weights(std::span<const Vec3> places, std::span<const std::uint8_t> is_fixed) {
        constexpr double rounding = 1e-6;
        std::map<std::array<double, 3>, std::uint32_t> numbers;
        prolongation_.rows.resize(places.size());
        for (std::uint32_t row = 0; row < places.size(); ++row) {
            if (!is_fixed.empty() && is_fixed[row] != 0) continue;
            for (int corner = 0; corner < 8; ++corner) {
                std::array<double, 3> point{};
                double weight = 1;
                for (int axis = 0; axis < 3; ++axis) {
                    const double below = floor(places[row][axis] + rounding),
                                 beyond = places[row][axis] - below;
                    const double share = beyond > rounding ? beyond : 0;
                    point[axis] = below + (corner >> axis & 1);
                    weight *= (corner >> axis & 1) != 0 ? share : 1 - share;
                }
                if (weight == 0) continue;
                const auto [entry, is_new] =
                    numbers.try_emplace(point, static_cast<std::uint32_t>(coarse_places_.size()));
                if (is_new) {
                    coarse_places_.push_back(Vec3{point[0], point[1], point[2]} / 2);
                    restriction_.rows.emplace_back();
                }
                prolongation_.rows[row].push_back({entry->second, weight});
                restriction_.rows[entry->second].push_back({row, weight});
            }
        }
    }

    /// The rows that are coupled to those which a coarse point serves, in rising order.
    std::vector<std::uint32_t> reached_from(std::size_t coarse_row) const {
        std::vector<std::uint32_t> reached;
        for (const Weights::Entry& entry : restriction_.rows[coarse_row])
            std::ranges::copy(matrix_.columns(entry.column), std::back_inserter(reached));
        std::ranges::sort(reached);
        reached.erase(std::unique(reached.begin(), reached.end()), reached.end());
        return reached;
    }

    void fill_coarse_row(std::size_t row) {
        coarse_matrix_.reset_row(row, 0);
        for (const auto& [fine, weight] : restriction_.rows[row]) {
            const std::span<const std::uint32_t> columns = matrix_.columns(fine);
            for (std::size_t place = 0; place < columns.size(); ++place) {
                for (const auto& [column, other_weight] : prolongation_.rows[columns[place]])
                    coarse_matrix_.at(row, column) += matrix_.blocks(fine)[place] * (weight * other_weight);
            }
        }
        Mat3& diagonal = coarse_matrix_.at(row, row);
        diagonal += Mat3::identity() * (coarse_shift * trace(diagonal));
    }

    void find_largest_eigenvalue() {
        Random random(0);
        for (Vec3& entry : stride_)
            entry = Vec3{random.uniform(), random.uniform(), random.uniform()} - Vec3{0.5, 0.5, 0.5};
        for (int round = 0; round < power_rounds; ++round) {
            parallel_for(stride_.size(), grid_grain,
                         [&](std::size_t row) { residual_[row] = matrix_.row_times(row, stride_); });
            const double energy = inner_product(stride_, residual_);
            parallel_for(stride_.size(), 4 * grid_grain,
                         [&](std::size_t row) { stride_[row] = inverse_diagonal_[row] * residual_[row]; });
            largest_eigenvalue_ = power_margin * inner_product(stride_, residual_) / energy;
        }
    }

    void find_residual(std::span<const Vec3> right, std::span<const Vec3> solution) {
        parallel_for(right.size(), grid_grain, [&](std::size_t row) {
            residual_[row] = right[row] - matrix_.row_times(row, solution);
        });
    }

    void smooth(std::span<const Vec3> right, std::span<Vec3> solution, bool is_from_zero) {
        const double middle = largest_eigenvalue_ * (1 + smoothed_share) / 2,
                     radius = largest_eigenvalue_ - middle;
        double ratio = radius / middle, kept = 0, factor = 1 / middle;
        for (int degree = 0; degree < smoothing_degree; ++degree) {
            const bool is_first = is_from_zero && degree == 0;
            if (!is_first) find_residual(right, solution);
            parallel_for(right.size(), 4 * grid_grain, [&](std::size_t row) {
                const Vec3 push = inverse_diagonal_[row] * (is_first ? right[row] : residual_[row]) * factor;
                solution[row] += stride_[row] = degree == 0 ? push : push + stride_[row] * kept;
            });
            const double next = 1 / (2 * middle / radius - ratio);
            kept = next * std::exchange(ratio, next);
            factor = 2 * next / radius;
        }
    }

    const BlockMatrix& matrix_;
    std::vector<Mat3> inverse_diagonal_;
    double largest_eigenvalue_ = 0;  ///< of the matrix over its diagonal
    Weights prolongation_, restriction_;
    std::vector<Vec3> coarse_places_;
    BlockMatrix coarse_matrix_;
    std::unique_ptr<LinearSolver> coarse_;
    std::vector<Vec3> residual_, stride_, coarse_right_, coarse_solution_;
};

}  // namespace

std::unique_ptr<LinearSolver> make_multigrid(const BlockMatrix& matrix, std::span<const Vec3> places,
                                             std::span<const std::uint8_t> is_fixed) {
    if (has_cheap_factor(matrix, places))
        return make_cholesky({.matrix = matrix, .places = places, .is_layered = true});
    return std::make_unique<Multigrid>(matrix, places, is_fixed);
}

}  // namespace sim::sparse
