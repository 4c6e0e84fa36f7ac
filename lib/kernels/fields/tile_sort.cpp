#include "kernels/fields/tile_sort.hpp"

#include <algorithm>

namespace sim {
namespace {

constexpr std::size_t bin_grain = 4;

}  // namespace

void TileSort::sort_keys() {
    bins_.clear();
    for (const std::uint32_t tile : keys_) {
        if (ranks_[tile] != 0) continue;
        ranks_[tile] = 1;
        bins_.push_back({tile});
    }
    std::ranges::sort(bins_, {}, &Bin::tile);
    for (std::uint32_t rank = 0; rank < bins_.size(); ++rank) ranks_[bins_[rank].tile] = rank;
    parallel_for(keys_.size(), 8192, [&](std::size_t index) { keys_[index] = ranks_[keys_[index]]; });
    if (!keys_.empty()) buckets_.sort(keys_, bins_.size());
    for (std::vector<std::uint32_t>& color : colors_) color.clear();
    for (std::uint32_t rank = 0; rank < bins_.size(); ++rank) {
        Bin& bin = bins_[rank];
        ranks_[bin.tile] = 0;
        bin.first = buckets_.start(rank);
        bin.particles = buckets_[rank];
        const NodeIndex cell = grid_.first_of(bin.tile);
        colors_[cell.x / tile_size.x % 2 + cell.y / tile_size.y % 2 * 2 + cell.z / tile_size.z % 2 * 4]
            .push_back(rank);
    }
}

void TileSort::for_each_bin(FunctionRef<void(const Bin&)> visit) const {
    parallel_for(bins_.size(), bin_grain, [&](std::size_t rank) { visit(bins_[rank]); });
}

void TileSort::scatter(FunctionRef<void(const Bin&)> visit) const {
    for (const std::vector<std::uint32_t>& color : colors_)
        parallel_for(color.size(), bin_grain, [&](std::size_t index) { visit(bins_[color[index]]); });
}

}  // namespace sim
