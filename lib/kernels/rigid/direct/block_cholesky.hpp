// The matrix I + Σ w JᵀJ of an island, with a 6×6 block for each body and for each pair that constraints
// join. Bodies are eliminated by least degree, so a tree is taken from its leaves, fills nothing in, and
// costs time in proportion to its links (Baraff 1996). A loop fills in one block for each of its bodies.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace sim::rigid {

using Vector6 = std::array<double, 6>;

inline double dot(const Vector6& u, const Vector6& v) {
    return (u[0] * v[0] + u[2] * v[2] + u[4] * v[4]) + (u[1] * v[1] + u[3] * v[3] + u[5] * v[5]);
}
inline void add_multiple(Vector6& sum, const Vector6& term, double factor) {
    const Vector6 copy = term;  // so that the compiler need not fear an overlap
#pragma GCC unroll 6
    for (std::size_t index = 0; index < 6; ++index) sum[index] += copy[index] * factor;
}

/// Stands for the world or a collider, which nothing moves.
inline constexpr std::uint32_t no_body = UINT32_MAX;

/// Only the second may be `no_body`.
using BodyPair = std::array<std::uint32_t, 2>;

/// One row: its speed is the sum over the two bodies of this times their velocity.
using Jacobian = std::array<Vector6, 2>;

inline double speed_of(const Jacobian& row, const BodyPair& bodies, std::span<const Vector6> velocities) {
    return dot(row[0], velocities[bodies[0]]) +
           (bodies[1] == no_body ? 0 : dot(row[1], velocities[bodies[1]]));
}

class BlockCholesky {
public:
    using Block = std::array<Vector6, 6>;  ///< by columns

    /// Orders the bodies and lays out the factor, unless the pairs are those of the last call.
    void analyze(std::size_t body_count, std::span<const BodyPair> pairs);

    void set_identity();
    /// Adds weight · JᵀJ for a row between the bodies of the pair with this index.
    void add(std::size_t pair, const Jacobian& row, double weight);
    void factorize();

    /// Replaces a right-hand side by the solution.
    void solve(std::span<Vector6> vector) const;

private:
    void eliminate_by_degree();
    std::size_t place_of(std::uint32_t row, std::uint32_t column) const;
    void update_later_columns(std::size_t first, std::size_t end);

    std::vector<BodyPair> pairs_;
    std::vector<std::uint32_t> order_;      ///< the body of each column
    std::vector<std::uint32_t> column_of_;  ///< by body
    std::vector<std::size_t> starts_;       ///< of each column's blocks below the diagonal, and the end
    std::vector<std::uint32_t> rows_;       ///< of those blocks, rising within a column
    std::vector<std::size_t> pair_places_;
    std::vector<Block> diagonal_, below_;  ///< once factorized, the diagonal holds its pivots inverted
    std::vector<std::vector<std::uint32_t>> neighbors_;
    std::vector<std::uint32_t> merged_;
};

}  // namespace sim::rigid
