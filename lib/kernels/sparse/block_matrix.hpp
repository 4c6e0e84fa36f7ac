// A sparse symmetric matrix of 3×3 blocks, with a row of blocks for each point of a mesh.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/math/matrix.hpp"

namespace sim::sparse {

/// Both halves are stored, so a row can be read or filled without touching another.
class BlockMatrix {
public:
    BlockMatrix() = default;
    /// Row i has a block on the diagonal, and one in each column of `neighbors[i]`, which may have repeats.
    /// If i lists j, then j lists i. Every block starts as zero.
    explicit BlockMatrix(std::vector<std::vector<std::uint32_t>> neighbors);

    std::size_t size() const { return starts_.size() - 1; }

    /// Ascending.
    std::span<const std::uint32_t> columns(std::size_t row) const { return part_of(columns_, row); }
    std::span<const Mat3> blocks(std::size_t row) const { return part_of(blocks_, row); }

    /// The block must exist.
    Mat3& at(std::size_t row, std::size_t column) { return blocks_[place_of(row, column)]; }
    const Mat3& at(std::size_t row, std::size_t column) const { return blocks_[place_of(row, column)]; }

    /// Leaves nothing in the row but this multiple of the identity on the diagonal.
    void reset_row(std::size_t row, double diagonal);

    Vec3 row_times(std::size_t row, std::span<const Vec3> vector) const {
        Vec3 sum;
        for (std::size_t place = starts_[row]; place < starts_[row + 1]; ++place) {
            sum += blocks_[place] * vector[columns_[place]];
        }
        return sum;
    }

private:
    template <class T>
    std::span<const T> part_of(const std::vector<T>& all, std::size_t row) const {
        return std::span(all).subspan(starts_[row], starts_[row + 1] - starts_[row]);
    }
    std::size_t place_of(std::size_t row, std::size_t column) const {
        std::size_t place = starts_[row];
        while (columns_[place] != column) ++place;
        return place;
    }

    std::vector<std::size_t> starts_{0};
    std::vector<std::uint32_t> columns_;
    std::vector<Mat3> blocks_;
};

/// The sum of the dot products of their entries, in one order whatever the threads.
double inner_product(std::span<const Vec3> a, std::span<const Vec3> b);

/// sum += vector × factor
void add_multiple(std::span<Vec3> sum, std::span<const Vec3> vector, double factor);

}  // namespace sim::sparse
