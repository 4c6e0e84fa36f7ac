// The dense arithmetic of a sparse Cholesky factorisation, eight rows at a time. Every sum has one order, so
// the bits are the same on every processor, which no BLAS promises.
#pragma once

#include "kernels/math/number.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim::sparse {

/// The lower half of a dense symmetric matrix, of which the first columns are to be eliminated. It is stored
/// in *strips* of eight rows, each of them column after column. Both counts are multiples of three.
struct Front {
    double* numbers = nullptr;
    std::size_t size = 0;
    std::size_t pivots = 0;

    std::size_t strips() const { return (size + lane_count - 1) / lane_count; }
    std::size_t padded_size() const { return strips() * lane_count; }
    std::size_t number_count() const { return padded_size() * size; }

    /// Where the row starts; its next column is `lane_count` numbers on.
    std::size_t row_offset(std::size_t row) const {
        return row / lane_count * lane_count * size + row % lane_count;
    }
    double& at(std::size_t row, std::size_t column) const {
        return numbers[row_offset(row) + column * lane_count];
    }

    /// An eliminated column is kept as the inverse of its diagonal, then its strips from the diagonal's on.
    std::size_t factor_count(std::size_t column) const {
        return 1 + padded_size() - column / lane_count * lane_count;
    }
    std::size_t factor_count() const {
        std::size_t count = 0;
        for (std::size_t column = 0; column < pivots; ++column) count += factor_count(column);
        return count;
    }
};

/// Writes the eliminated columns to `factor`, and leaves the Schur complement in the other columns.
/// False if a pivot is not positive.
bool eliminate(const Front& front, double* factor);

/// How many vectors lie one after another.
enum class Vectors { one, three };

/// Solves with the factor for the pivots' entries of `vector`, and takes their share off the others.
/// The vector has the front's padded size.
void substitute_forward(const Front& front, const double* factor, double* vector,
                        Vectors count = Vectors::one);

/// Solves with the transposed factor for the pivots' entries, given the solution in the others.
void substitute_backward(const Front& front, const double* factor, double* vector,
                         Vectors count = Vectors::one);

}  // namespace sim::sparse
