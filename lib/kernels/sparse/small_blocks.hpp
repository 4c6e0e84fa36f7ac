// A direct solver for a positive definite matrix of 4×4 blocks whose graph is thin, such as ropes that touch
// here and there, and changes often. The blocks are eliminated in order of least degree, which takes no
// longer than one factorization does.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace sim::sparse {

class SmallBlockSolver {
public:
    using Vector = std::array<double, 4>;
    using Block = std::array<Vector, 4>;  ///< by rows
    using Pair = std::array<std::uint32_t, 2>;

    /// Sets all blocks to zero. Those of `pairs`, which may repeat, and the diagonal ones can then be added
    /// to. The last order is kept if it has them all.
    void reset(std::size_t size, std::span<const Pair> pairs);
    /// Adds a block, and off the diagonal its transpose too.
    void add(std::uint32_t row, std::uint32_t column, const Block& block);
    /// Turns the right side into the solution, and uses up the matrix.
    void solve(std::span<Vector> right);

private:
    void order(std::size_t size, std::span<const Pair> pairs);
    /// Of the block of two places in the order, the earlier one first; the end if there is none.
    std::size_t find(std::uint32_t early, std::uint32_t late) const;
    void eliminate(std::uint32_t place);

    std::vector<std::uint32_t> place_of_;  ///< by row
    /// By place: the later places that it is coupled to, in rising order.
    std::vector<std::uint32_t> starts_, later_;
    std::vector<Block> diagonal_, blocks_, reduced_;
    std::vector<Vector> values_;
    std::vector<std::vector<std::uint32_t>> neighbors_;
};

}  // namespace sim::sparse
