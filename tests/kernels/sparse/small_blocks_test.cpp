#include "kernels/sparse/small_blocks.hpp"

#include "kernels/math/dense.hpp"
#include "kernels/math/random.hpp"
#include "support/catch.hpp"

namespace sim::sparse {
namespace {

using BlockPairs = std::vector<SmallBlockSolver::Pair>;

/// Chains that break here and there, and `links` pairs of any two rows, which may repeat or be one row.
BlockPairs random_block_pairs(std::uint32_t size, std::uint32_t links, Random& random) {
    BlockPairs pairs;
    for (std::uint32_t row = 1; row < size; ++row) {
        if (random.uniform() < 0.9) pairs.push_back({row - 1, row});
    }
    const auto any = [&] { return static_cast<std::uint32_t>(random.bits() % size); };
    for (std::uint32_t link = 0; link < links; ++link) pairs.push_back({any(), any()});
    return pairs;
}

/// The matrix is a tenth of the identity, and for each pair the square of a random row over both its blocks.
void check_against_dense(SmallBlockSolver& solver, std::uint32_t size, const BlockPairs& pairs,
                         Random& random) {
    using Vector = SmallBlockSolver::Vector;
    const std::size_t order = 4 * std::size_t{size};
    std::vector<double> matrix(order * order);
    const auto draw = [&] {
        return Vector{random.normal(), random.normal(), random.normal(), random.normal()};
    };
    const auto add = [&](std::uint32_t row, std::uint32_t column, const Vector& left, const Vector& right) {
        SmallBlockSolver::Block block;
        for (std::size_t i = 0; i < 4; ++i) {
            for (std::size_t j = 0; j < 4; ++j) {
                block[i][j] = left[i] * right[j];
                matrix[(4 * row + i) * order + 4 * column + j] += block[i][j];
                if (row != column) matrix[(4 * column + j) * order + 4 * row + i] += block[i][j];
            }
        }
        solver.add(row, column, block);
    };
    solver.reset(size, pairs);
    for (const auto& [one, other] : pairs) {
        const Vector first = draw(), second = draw();
        add(one, one, first, first);
        add(other, other, second, second);
        if (one != other) add(one, other, first, second);
    }
    std::vector<Vector> right;
    std::vector<double> dense;
    for (std::uint32_t row = 0; row < size; ++row) {
        for (std::size_t k = 0; k < 4; ++k) {
            Vector unit{};
            unit[k] = sqrt(0.1);
            add(row, row, unit, unit);
        }
        right.push_back(draw());
        dense.insert(dense.end(), right.back().begin(), right.back().end());
    }
    REQUIRE(solve_positive_definite(matrix, dense));
    solver.solve(right);
    for (std::size_t k = 0; k < order; ++k) REQUIRE(right[k / 4][k % 4] == test::near(dense[k], 1e-10));
}

}  // namespace

TEST_CASE("small blocks on a random graph are solved as the dense matrix is") {
    const std::uint32_t size = GENERATE(1, 2, 5, 40), links = GENERATE(0, 3, 30, 300);
    CAPTURE(size, links);
    Random random = Random(size).branch(links);
    SmallBlockSolver solver;
    check_against_dense(solver, size, random_block_pairs(size, links, random), random);
}

TEST_CASE("one solver of small blocks serves as pairs go and come, and as the size changes") {
    Random random(GENERATE(1, 2, 3));
    SmallBlockSolver solver;
    for (const std::uint32_t size : {20, 20, 7, 25}) {
        BlockPairs pairs = random_block_pairs(size, 10, random);
        check_against_dense(solver, size, pairs, random);
        pairs.resize(pairs.size() / 2);
        check_against_dense(solver, size, pairs, random);
        pairs.push_back({size - 1, 0});
        check_against_dense(solver, size, pairs, random);
    }
}

}  // namespace sim::sparse
