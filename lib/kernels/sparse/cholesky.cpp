// The multifrontal Cholesky factorisation (Duff and Reid 1983; Liu 1992, "The multifrontal method for sparse
// matrix solution"). Each separator gathers its rows and what its children left into a dense front,
// eliminates its own rows, and leaves the rest to its parent. Separate subtrees go to separate threads.
#include <algorithm>
#include <atomic>

#include "kernels/parallel/parallel.hpp"
#include "kernels/sparse/dissection.hpp"
#include "kernels/sparse/front.hpp"
#include "kernels/sparse/methods.hpp"

namespace sim::sparse {
namespace {

/// Subtrees are shared among threads down to about this many rows each, and this many levels.
constexpr std::size_t rows_for_a_thread = 500;
constexpr int most_shared_levels = 5;

class Cholesky final : public LinearSolver {
public:
    explicit Cholesky(const LinearSystem& system)
        : matrix_(system.matrix), order_(dissect(matrix_, system.places)), stores_(order_.separators.size()) {
        while (shared_levels_ < most_shared_levels &&
               matrix_.size() >> shared_levels_ > 2 * rows_for_a_thread) {
            ++shared_levels_;
        }
        levels_.resize(shared_levels_ + 1);
        std::size_t factor_count = 0, vector_count = 0;
        for (std::size_t index = 0; index < stores_.size(); ++index) {
            const Separator& separator = order_.separators[index];
            const Front front{nullptr, 3 * separator.rows.size(), 3 * separator.own};
            stores_[index] = {front, 0, factor_count, vector_count};
            factor_count += front.factor_count();
            vector_count += front.padded_size();
            if (separator.depth <= shared_levels_) levels_[separator.depth].push_back(index);
        }
        factors_.resize(factor_count);
        vectors_.resize(vector_count);
        fronts_.resize(place_fronts(stores_.size() - 1, 0) + lane_count);
        // A strip's column is as long as a cache line, and is read faster if it is one.
        void* start = fronts_.data();
        std::size_t room = fronts_.size() * sizeof(double);
        std::align(lane_count * sizeof(double), 0, start, room);
        for (Store& store : stores_) store.front.numbers = static_cast<double*>(start) + store.front_offset;
    }

    bool prepare() override {
        std::atomic<bool> is_positive = true;
        from_the_leaves([&](std::size_t index) {
            gather_front(index);
            if (!eliminate(stores_[index].front, factor_of(index))) is_positive = false;
        });
        return is_positive;
    }

    double solve(std::span<const Vec3> right, std::span<Vec3> solution) override {
        from_the_leaves([&](std::size_t index) { solve_forward(index, right); });
        from_the_root([&](std::size_t index) { solve_backward(index, solution); });
        return 0;
    }

private:
    /// Where a separator keeps its numbers.
    struct Store {
        Front front;
        std::size_t front_offset = 0, factor_offset = 0, vector_offset = 0;
    };

    double* factor_of(std::size_t index) { return factors_.data() + stores_[index].factor_offset; }
    double* vector_of(std::size_t index) { return vectors_.data() + stores_[index].vector_offset; }

    /// A front is needed until its parent's is gathered, so those of one thread are stacked. Returns the end
    /// of what the subtree uses.
    std::size_t place_fronts(std::size_t index, std::size_t offset) {
        const Separator& separator = order_.separators[index];
        stores_[index].front_offset = offset;
        offset += stores_[index].front.number_count();
        std::size_t end = offset;
        for (const std::size_t child : separator.children) {
            end = max(end, place_fronts(child, offset));
            offset = separator.depth < shared_levels_ ? end : offset + stores_[child].front.number_count();
        }
        return end;
    }

    /// A thread takes one separator of a shared level, and below those a whole subtree.
    std::size_t first_of_task(std::size_t index) const {
        const Separator& separator = order_.separators[index];
        return separator.depth == shared_levels_ ? separator.first_descendant : index;
    }

    void from_the_leaves(FunctionRef<void(std::size_t)> visit) const {
        for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
            parallel_for(level->size(), 1, [&](std::size_t task) {
                const std::size_t last = (*level)[task];
                for (std::size_t index = first_of_task(last); index <= last; ++index) visit(index);
            });
        }
    }

    void from_the_root(FunctionRef<void(std::size_t)> visit) const {
        for (const std::vector<std::size_t>& level : levels_) {
            parallel_for(level.size(), 1, [&](std::size_t task) {
                for (std::size_t index = level[task] + 1; index-- > first_of_task(level[task]);) visit(index);
            });
        }
    }

    void gather_front(std::size_t index) const {
        const Separator& separator = order_.separators[index];
        const Front& front = stores_[index].front;
        for (std::size_t row = 0; row < front.size; row += lane_count) {
            // Columns are worked on in threes, so two beyond the diagonal are read.
            std::fill_n(&front.at(row, 0), lane_count * min(front.size, row + lane_count + 2), 0.0);
        }
        for (std::size_t own = 0; own < separator.own; ++own) {
            const std::uint32_t row = separator.rows[own];
            const auto others = matrix_.columns(row);
            for (std::size_t place = 0; place < others.size(); ++place) {
                if (order_.rank[others[place]] < order_.rank[row]) continue;
                const std::size_t other = order_.place_in(separator, others[place]);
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
            add_complement(stores_[child].front, order_.separators[child].handed, front);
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

    void solve_forward(std::size_t index, std::span<const Vec3> right) {
        const Separator& separator = order_.separators[index];
        double* const vector = vector_of(index);
        std::fill_n(vector, stores_[index].front.padded_size(), 0.0);
        for (std::size_t own = 0; own < separator.own; ++own)
            set_entry(vector, own, right[separator.rows[own]]);
        for (const std::size_t child : separator.children) {
            std::size_t from = order_.separators[child].own;
            for (const std::uint32_t place : order_.separators[child].handed) {
                set_entry(vector, place, entry(vector, place) + entry(vector_of(child), from++));
            }
        }
        substitute_forward(stores_[index].front, factor_of(index), vector);
    }

    void solve_backward(std::size_t index, std::span<Vec3> solution) {
        const Separator& separator = order_.separators[index];
        double* const vector = vector_of(index);
        for (std::size_t place = separator.own; place < separator.rows.size(); ++place) {
            set_entry(vector, place, solution[separator.rows[place]]);
        }
        substitute_backward(stores_[index].front, factor_of(index), vector);
        for (std::size_t own = 0; own < separator.own; ++own)
            solution[separator.rows[own]] = entry(vector, own);
    }

    const BlockMatrix& matrix_;
    Dissection order_;
    std::vector<Store> stores_;  ///< for each separator
    int shared_levels_ = 0;
    std::vector<std::vector<std::size_t>> levels_;  ///< the separators at each depth, down to the subtrees
    std::vector<double> fronts_, factors_, vectors_;
};

}  // namespace

std::unique_ptr<LinearSolver> make_cholesky(const LinearSystem& system) {
    return std::make_unique<Cholesky>(system);
}

}  // namespace sim::sparse
