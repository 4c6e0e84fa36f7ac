// Takes the water through time by Heun's method, on the tiles that are wet or next to a wet one.
#pragma once

#include "kernels/waves/sweep.hpp"

namespace sim::waves {

/// Holds only scratch.
class Stream {
public:
    Stream(const Basin& basin, double manning);

    /// Must follow any change that others make to the water: of all of it, or of some cells.
    void survey(const Water& water);
    void survey(const Water& water, std::span<const std::uint32_t> cells);

    /// Seconds; infinite if all is dry. `other` is for water that is about to appear.
    double stable_step(const Sides& sides, double other) const;

    /// Takes more than one step if the water speeds up so much that a depth could turn negative. May throw
    /// Divergence.
    void advance(Water& water, const Relief& relief, const Sides& sides, double seconds);

    std::span<const Tile> tiles() const { return tiles_; }
    void release_scratch();

private:
    double crossing_rate(std::span<const TileSpeeds> speeds, const Sides& sides, double other) const;
    bool is_near_water(const Place& tile, const Sides& sides) const;
    void choose_tiles(const Sides& sides);
    void sweep(const Stage& stage, std::vector<TileSpeeds>& speeds) const;

    const Basin* basin_;
    double manning_;
    Place tile_counts_{};
    std::vector<Tile> tiles_;
    std::vector<TileSpeeds> speeds_, halfway_speeds_;  ///< by tile
    std::vector<std::uint32_t> chosen_;
    std::vector<std::uint8_t> is_chosen_;
    Water halfway_;  ///< dry outside the chosen tiles
};

}  // namespace sim::waves
