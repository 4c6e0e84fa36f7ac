// The Cholesky factorisation of a matrix of 3×3 blocks.
#include <algorithm>
#include <atomic>

#include "kernels/sparse/front_tree.hpp"
#include "kernels/sparse/linear_solver.hpp"

namespace sim::sparse {
namespace {

/// Smaller parts would save less arithmetic than their bookkeeping costs.
constexpr std::size_t most_uncut_blocks = 6;

Front front_of_blocks(const Separator& separator) {
    return {nullptr, 3 * separator.rows.size(), 3 * separator.own};
}

class Cholesky final : public LinearSolver, FrontTree {
public:
    explicit Cholesky(const LinearSystem& system)
        : FrontTree(
              dissect([&](std::uint32_t row) { return system.matrix.columns(row); }, system.places,
                      most_uncut_blocks, system.is_layered ? Cuts::between_layers : Cuts::at_the_median),
              front_of_blocks, 1),
          matrix_(system.matrix) {}

    bool prepare() override {
        std::atomic<bool> is_positive = true;
        from_the_leaves([&](std::size_t index) {
            gather_front(index);
            if (!eliminate(front_of(index), factor_of(index))) is_positive = false;
        });
        return is_positive;
    }

    double solve(std::span<const Vec3> right, std::span<Vec3> solution) override {
        from_the_leaves([&](std::size_t index) { solve_forward(index, right); });
        from_the_root([&](std::size_t index) { solve_backward(index, solution); });
        return 0;
    }

private:
    /// A front is the matrix's entries in the separator's own columns, plus its children's Schur complements.
    /// Eliminating the own block of [A Bᵀ; B C] gives those columns of the factor L, and leaves C − B A⁻¹Bᵀ
    /// for the parent.
    void gather_front(std::size_t index) const {
        const Separator& separator = order().separators[index];
        const Front& front = cleared_front(index);
        for (std::size_t own = 0; own < separator.own; ++own) {
            const std::uint32_t row = separator.rows[own];
            const auto others = matrix_.columns(row);
            for (std::size_t place = 0; place < others.size(); ++place) {
                if (order().rank[others[place]] < order().rank[row]) continue;
                const std::size_t other = order().place_in(separator, others[place]);
                const Mat3& block = matrix_.blocks(row)[place];
                for (int axis = 0; axis < 3; ++axis) {
                    double* const numbers = &front.at(3 * other + axis, 3 * own);
                    numbers[0] = block.x[axis];
                    numbers[lane_count] = block.y[axis];
                    numbers[2 * lane_count] = block.z[axis];
                }
            }
        }
        for (const std::size_t child : separator.children) {
            add_complement(front_of(child), order().separators[child].handed, front);
        }
    }

    static void add_complement(const Front& child, std::span<const std::uint32_t> handed,
                               const Front& parent) {
        for (std::size_t row = 0; row < 3 * handed.size(); ++row) {
            const double* from = &child.at(child.pivots + row, child.pivots);
            double* const target = &parent.at(3 * std::size_t{handed[row / 3]} + row % 3, 0);
            for (const std::size_t column : handed.first(row / 3 + 1)) {
                double* const to = target + 3 * lane_count * column;
                to[0] += from[0];
                to[lane_count] += from[lane_count];
                to[2 * lane_count] += from[2 * lane_count];
                from += 3 * lane_count;
            }
        }
    }

    static Vec3 entry(const double* vector, std::size_t place) {
        return {vector[3 * place], vector[3 * place + 1], vector[3 * place + 2]};
    }
    static void set_entry(double* vector, std::size_t place, const Vec3& value) {
        vector[3 * place] = value.x;
        vector[3 * place + 1] = value.y;
        vector[3 * place + 2] = value.z;
    }

    /// Solves L y = b for the own rows. What they take off the later rows goes to the parent, as the
    /// complement does.
    void solve_forward(std::size_t index, std::span<const Vec3> right) {
        const Separator& separator = order().separators[index];
        double* const vector = vector_of(index);
        std::fill_n(vector, front_of(index).padded_size(), 0.0);
        for (std::size_t own = 0; own < separator.own; ++own)
            set_entry(vector, own, right[separator.rows[own]]);
        for (const std::size_t child : separator.children) {
            std::size_t from = order().separators[child].own;
            for (const std::uint32_t place : order().separators[child].handed) {
                set_entry(vector, place, entry(vector, place) + entry(vector_of(child), from++));
            }
        }
        substitute_forward(front_of(index), factor_of(index), vector);
    }

    /// Solves Lᵀx = y for the own rows. The later rows are an ancestor's, and so are solved already.
    void solve_backward(std::size_t index, std::span<Vec3> solution) {
        const Separator& separator = order().separators[index];
        double* const vector = vector_of(index);
        for (std::size_t place = separator.own; place < separator.rows.size(); ++place) {
            set_entry(vector, place, solution[separator.rows[place]]);
        }
        substitute_backward(front_of(index), factor_of(index), vector);
        for (std::size_t own = 0; own < separator.own; ++own)
            solution[separator.rows[own]] = entry(vector, own);
    }

    const BlockMatrix& matrix_;
};

}  // namespace

std::unique_ptr<LinearSolver> make_cholesky(const LinearSystem& system) {
    return std::make_unique<Cholesky>(system);
}

}  // namespace sim::sparse
