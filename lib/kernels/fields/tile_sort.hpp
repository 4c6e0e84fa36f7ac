// Particles sorted by the tile that they are in, so that threads can scatter them to a grid in one order.
#pragma once

#include "kernels/fields/cell_grid.hpp"
#include "kernels/parallel/buckets.hpp"

namespace sim {

/// Scratch.
class TileSort {
public:
    struct Bin {
        std::uint32_t tile = 0;
        std::uint32_t first = 0;                   ///< its place in the sorted order
        std::span<const std::uint32_t> particles;  ///< rising
    };

    explicit TileSort(const CellGrid& grid) : grid_(grid), ranks_(grid.tile_count()) {}

    /// `place(index)` is in cells, and within the grid's bounds.
    template <class Place>
    void sort(std::size_t count, const Place& place) {
        keys_.resize(count);
        parallel_for(count, 8192, [&](std::size_t index) {
            keys_[index] = grid_.tile_of(place(index).template as<int>());
        });
        sort_keys();
    }

    /// The tiles that hold a particle, rising.
    std::span<const Bin> bins() const { return bins_; }

    void for_each_bin(FunctionRef<void(const Bin&)> visit) const;
    /// The same in eight colours, one after another. Bins of one colour are a tile apart, so each may write a
    /// cell or two beyond its own.
    void scatter(FunctionRef<void(const Bin&)> visit) const;

private:
    void sort_keys();

    CellGrid grid_;
    FieldOf<std::uint32_t> ranks_;  ///< by tile; zero between sorts
    std::vector<std::uint32_t> keys_;
    Buckets buckets_;
    std::vector<Bin> bins_;
    std::array<std::vector<std::uint32_t>, 8> colors_;
};

}  // namespace sim
