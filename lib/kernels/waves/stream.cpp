#include "kernels/waves/stream.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::waves {
namespace {

constexpr int tile_height = 32;
/// The sum of the Courant numbers along x and z up to which depths stay positive.
constexpr double highest_courant = 0.5;
/// Leaves room for the water to speed up within a step.
constexpr double usual_courant = 0.45;
/// More cuts than this in one step mean that the speeds grow without bound.
constexpr int most_cuts = 100'000;

}  // namespace

Stream::Stream(const Basin& basin, double manning)
    : basin_(&basin),
      manning_(manning),
      tile_counts_{max(basin.counts[0] / tile_width, 1), max(basin.counts[1] / tile_height, 1)} {
    for (int row = 0; row < tile_counts_[1]; ++row) {
        for (int column = 0; column < tile_counts_[0]; ++column) {
            tiles_.push_back({{column * tile_width, row * tile_height},
                              {column + 1 < tile_counts_[0] ? (column + 1) * tile_width : basin.counts[0],
                               row + 1 < tile_counts_[1] ? (row + 1) * tile_height : basin.counts[1]}});
        }
    }
    speeds_.resize(tiles_.size());
}

void Stream::survey(const Water& water) {
    parallel_for(tiles_.size(), 8,
                 [&](std::size_t tile) { speeds_[tile] = survey_tile(*basin_, water, tiles_[tile]); });
}

void Stream::survey(const Water& water, std::span<const std::uint32_t> cells) {
    if (cells.empty()) return;
    std::vector<std::uint8_t> is_changed(tiles_.size());
    for (const std::uint32_t cell : cells) {
        const Place place = basin_->place(cell);
        is_changed[min(place[1] / tile_height, tile_counts_[1] - 1) * tile_counts_[0] +
                   min(place[0] / tile_width, tile_counts_[0] - 1)] = 1;
    }
    parallel_for(tiles_.size(), 32, [&](std::size_t tile) {
        if (is_changed[tile] != 0) speeds_[tile] = survey_tile(*basin_, water, tiles_[tile]);
    });
}

/// The sum of the Courant numbers for each second.
double Stream::crossing_rate(std::span<const TileSpeeds> speeds, const Sides& sides, double other) const {
    TileSpeeds top{max(sides.speed(0), other), max(sides.speed(1), other)};
    for (const TileSpeeds& tile : speeds) top = {max(top.x, tile.x), max(top.z, tile.z)};
    return (top.x + top.z) / basin_->cell_size;
}

double Stream::stable_step(const Sides& sides, double other) const {
    const double rate = crossing_rate(speeds_, sides, other);
    return rate > 0 ? usual_courant / rate : infinity;
}

bool Stream::is_near_water(const Place& tile, const Sides& sides) const {
    for (int around = 0; around < 9; ++around) {
        Place other{tile[0] + around % 3 - 1, tile[1] + around / 3 - 1};
        for (int axis = 0; axis < 2; ++axis) {
            const int count = tile_counts_[axis];
            if (other[axis] >= 0 && other[axis] < count) continue;
            if (sides.feeds(2 * axis + (other[axis] < 0 ? 0 : 1))) return true;
            other[axis] = basin_->wraps[axis] ? (other[axis] + count) % count : tile[axis];
        }
        if (speeds_[other[1] * tile_counts_[0] + other[0]].x > 0) return true;
    }
    return false;
}

void Stream::choose_tiles(const Sides& sides) {
    if (halfway_.depth.empty()) {
        halfway_.make_dry(basin_->size());
        is_chosen_.assign(tiles_.size(), 0);
    }
    halfway_speeds_.assign(tiles_.size(), {});
    chosen_.clear();
    for (int index = 0; index < std::ssize(tiles_); ++index) {
        const bool is_needed = is_near_water({index % tile_counts_[0], index / tile_counts_[0]}, sides);
        if (is_needed) chosen_.push_back(index);
        const Tile& tile = tiles_[index];
        for (int row = tile.low[1]; !is_needed && is_chosen_[index] != 0 && row < tile.high[1]; ++row) {
            for (auto* field : {&halfway_.depth, &halfway_.discharge.front(), &halfway_.discharge.back()})
                std::fill_n(&(*field)[basin_->index({tile.low[0], row})], tile.high[0] - tile.low[0], 0.0);
        }
        is_chosen_[index] = is_needed ? 1 : 0;
    }
}

void Stream::sweep(const Stage& stage, std::vector<TileSpeeds>& speeds) const {
    parallel_for(chosen_.size(), 1, [&](std::size_t place) {
        const std::uint32_t tile = chosen_[place];
        sweep_tile(stage, tiles_[tile]);
        speeds[tile] = survey_tile(*basin_, stage.to, tiles_[tile]);
    });
}

void Stream::advance(Water& water, const Relief& relief, const Sides& sides, double seconds) {
    double rate = 0;
    for (int cuts = 0; seconds > 0; ++cuts) {
        rate = max(rate, crossing_rate(speeds_, sides, 0));
        if (cuts > most_cuts || !(rate * seconds < most_cuts))
            throw Divergence("the shallow water moves too fast for its cells");
        const bool is_whole = rate * seconds <= highest_courant;
        const double part = is_whole ? seconds : seconds / std::ceil(rate * seconds / usual_courant);
        choose_tiles(sides);
        sweep({*basin_, relief, sides, water, halfway_, part, manning_, false}, halfway_speeds_);
        rate = crossing_rate(halfway_speeds_, sides, 0);
        if (rate * part > highest_courant) continue;
        sweep({*basin_, relief, sides, halfway_, water, part, manning_, true}, speeds_);
        seconds -= part;
        rate = 0;
    }
}

void Stream::release_scratch() { halfway_ = {}; }

}  // namespace sim::waves
