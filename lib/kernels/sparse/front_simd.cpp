#include "kernels/sparse/front.hpp"

#define HWY_TARGET_INCLUDE "kernels/sparse/front_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::sparse::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// Takes the products of the first `done` columns off the three columns from `first` on.
inline void update_columns(const Front& front, std::size_t first, std::size_t done) {
    const double *const row_a = &front.at(first, 0), *const row_b = &front.at(first + 1, 0),
                        *const row_c = &front.at(first + 2, 0);
    for (std::size_t strip = first / lane_count; strip < front.strips(); ++strip) {
        double* const numbers = &front.at(strip * lane_count, 0);
        double* const own = numbers + first * lane_count;
        Doubles a = Doubles::load(own), b = Doubles::load(own + lane_count),
                c = Doubles::load(own + 2 * lane_count);
        for (std::size_t i = 0; i < done * lane_count; i += lane_count) {
            const Doubles column = Doubles::load(numbers + i);
            a -= column * Doubles(row_a[i]);
            b -= column * Doubles(row_b[i]);
            c -= column * Doubles(row_c[i]);
        }
        a.store(own);
        b.store(own + lane_count);
        c.store(own + 2 * lane_count);
    }
}

/// Finishes a column that has been updated by all before `first`, and writes it to `factor`.
inline bool finish_column(const Front& front, std::size_t first, std::size_t column, double* factor) {
    double pivot = front.at(column, column);
    for (std::size_t other = first; other < column; ++other) pivot -= square(front.at(column, other));
    if (!(pivot > 0)) return false;
    const Doubles scale(*factor++ = 1 / std::sqrt(pivot));
    for (std::size_t row = column / lane_count * lane_count; row < front.size; row += lane_count) {
        Doubles numbers = Doubles::load(&front.at(row, column));
        for (std::size_t other = first; other < column; ++other) {
            numbers -= Doubles::load(&front.at(row, other)) * Doubles(front.at(column, other));
        }
        numbers = only_where(Doubles::indices() + Doubles(row) > Doubles(column), numbers * scale);
        numbers.store(&front.at(row, column));
        numbers.store(factor);
        factor += lane_count;
    }
    return true;
}

SIM_VECTOR_ENTRY bool eliminate(Front front, double* factor) {
    for (std::size_t first = 0; first < front.size; first += 3) {
        update_columns(front, first, sim::min(first, front.pivots));
        for (std::size_t column = first; column < sim::min(first + 3, front.pivots); ++column) {
            if (!finish_column(front, first, column, factor)) return false;
            factor += front.factor_count(column);
        }
    }
    return true;
}

// Several vectors share each number of the factor that is read, and need not wait for each other's sums.
template <std::size_t Count>
inline void forward_through(const Front& front, const double* factor, double* vectors) {
    const std::size_t stride = front.padded_size();
    for (std::size_t column = 0; column < front.pivots; ++column) {
        double solved[Count];
#pragma GCC unroll 3
        for (std::size_t n = 0; n < Count; ++n) solved[n] = vectors[n * stride + column] * *factor;
        ++factor;
        for (std::size_t row = column / lane_count * lane_count; row < front.size; row += lane_count) {
            const Doubles numbers = Doubles::load(factor);
#pragma GCC unroll 3
            for (std::size_t n = 0; n < Count; ++n) {
                double* const entries = vectors + n * stride + row;
                (Doubles::load(entries) - numbers * Doubles(solved[n])).store(entries);
            }
            factor += lane_count;
        }
#pragma GCC unroll 3
        for (std::size_t n = 0; n < Count; ++n) vectors[n * stride + column] = solved[n];
    }
}

template <std::size_t Count>
inline void backward_through(const Front& front, const double* factor, double* vectors) {
    const std::size_t stride = front.padded_size();
    factor += front.factor_count();
    for (std::size_t column = front.pivots; column-- > 0;) {
        // The entries solved last come last, so most of the sum need not wait for them.
        Doubles products[Count];
#pragma GCC unroll 3
        for (Doubles& each : products) each = Doubles(0);
        for (std::size_t row = stride; row > column;) {
            row -= lane_count;
            factor -= lane_count;
            const Doubles numbers = Doubles::load(factor);
#pragma GCC unroll 3
            for (std::size_t n = 0; n < Count; ++n)
                products[n] += numbers * Doubles::load(vectors + n * stride + row);
        }
        --factor;
#pragma GCC unroll 3
        for (std::size_t n = 0; n < Count; ++n) {
            double& entry = vectors[n * stride + column];
            entry = (entry - sum(products[n])) * *factor;
        }
    }
}

SIM_VECTOR_ENTRY void substitute_forward(Front front, const double* factor, double* vector, Vectors count) {
    count == Vectors::one ? forward_through<1>(front, factor, vector)
                          : forward_through<3>(front, factor, vector);
}

SIM_VECTOR_ENTRY void substitute_backward(Front front, const double* factor, double* vector, Vectors count) {
    count == Vectors::one ? backward_through<1>(front, factor, vector)
                          : backward_through<3>(front, factor, vector);
}

}  // namespace sim::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::sparse {

bool eliminate(const Front& front, double* factor) { return SIM_ON_VECTOR_PATH(eliminate)(front, factor); }

void substitute_forward(const Front& front, const double* factor, double* vector, Vectors count) {
    SIM_ON_VECTOR_PATH(substitute_forward)(front, factor, vector, count);
}

void substitute_backward(const Front& front, const double* factor, double* vector, Vectors count) {
    SIM_ON_VECTOR_PATH(substitute_backward)(front, factor, vector, count);
}

}  // namespace sim::sparse
#endif
