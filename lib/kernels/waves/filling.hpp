// How water gets into a basin: the level that it starts at, and the sources that pour.
#pragma once

#include "kernels/waves/ground.hpp"

namespace sim::waves {

/// The heights that `level` and `fill` give, by cell. Throws InvalidSetting.
std::vector<double> starting_levels(const Settings& settings, const Basin& basin);

/// Holds all that water or a solid in it could reach: the basin, and far over and under `levels` and the bed.
Bounds reach_of(const Settings& settings, const Basin& basin, std::span<const double> levels);

/// Pours evenly over the cells under its shape.
class Tap {
public:
    /// `key` is the source's own. Throws InvalidSetting.
    Tap(const LiquidSource& source, const Basin& basin, const Bounds& region, std::string key);

    /// Gives up the cells in which it is buried in a collider, so that nothing appears on a roof over it.
    /// Throws InvalidSetting if none is left.
    void keep_out_of(const Ground& ground, const Heights& bed);

    std::span<const std::uint32_t> cells() const { return cells_; }
    /// m/s by which it raises each of them, in the mean between two times.
    double rise(double start, double end) const;
    Vec2 velocity() const { return on_ground(source_->velocity); }
    /// Leaves out the cells that a solid covers, unless all are: water poured under a hull would jack it up.
    void pour(double depth, FunctionRef<bool(std::uint32_t)> is_covered, Water& water) const;

private:
    const LiquidSource* source_;
    const Basin* basin_;
    std::string key_;
    std::vector<std::uint32_t> cells_;
};

}  // namespace sim::waves
