#include "kernels/sparse/block_matrix.hpp"

#include <algorithm>
#include <cassert>
#include <functional>

#include "kernels/parallel/parallel.hpp"

namespace sim::sparse {
namespace {

constexpr std::size_t entry_grain = 2048;

}  // namespace

BlockMatrix::BlockMatrix(std::vector<std::vector<std::uint32_t>> neighbors) {
    for (std::uint32_t row = 0; row < neighbors.size(); ++row) {
        std::vector<std::uint32_t>& columns = neighbors[row];
        columns.push_back(row);
        std::ranges::sort(columns);
        assert(columns.back() < neighbors.size());
        columns_.insert(columns_.end(), columns.begin(), std::unique(columns.begin(), columns.end()));
        starts_.push_back(columns_.size());
    }
    blocks_.resize(columns_.size());
}

void BlockMatrix::reset_row(std::size_t row, double diagonal) {
    for (std::size_t place = starts_[row]; place < starts_[row + 1]; ++place) {
        blocks_[place] = columns_[place] == row ? Mat3::identity() * diagonal : Mat3{};
    }
}

double inner_product(std::span<const Vec3> a, std::span<const Vec3> b) {
    assert(a.size() == b.size());
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        double sum = 0;
        for (std::size_t row = begin; row < end; ++row) sum += dot(a[row], b[row]);
        return sum;
    };
    return parallel_reduce(a.size(), entry_grain, 0.0, of_block, std::plus());
}

void add_multiple(std::span<Vec3> sum, std::span<const Vec3> vector, double factor) {
    parallel_for(sum.size(), entry_grain, [&](std::size_t row) { sum[row] += vector[row] * factor; });
}

}  // namespace sim::sparse
