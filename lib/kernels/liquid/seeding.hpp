// Where particles come from: the fill at the start, and then the sources and the inflows.
#pragma once

#include "kernels/liquid/solver.hpp"

namespace sim::liquid {

/// That fit in memory.
double most_particles(Method method);

/// The points of a lattice, half a cell apart, that are in a shape of the fill and in no solid. Throws
/// InvalidSetting for a shape that holds none, or for too many.
LargeArray<Particle> seed_fill(const Settings& settings, const CellGrid& grid,
                               const coupling::Boundary& boundary, std::vector<std::string>& notices);

/// A source, made ready.
class Tap {
public:
    /// Throws InvalidSetting under `key` if it has no room.
    Tap(const LiquidSource& source, const std::string& key, const CellGrid& grid,
        const coupling::Boundary& boundary, std::vector<std::string>& notices);

    /// The place, in cells, of the particle that it pours as its `number`th. Those that follow each other are
    /// spread evenly over it.
    Vec3f place(std::uint64_t number) const;
    /// In cells.
    double volume() const {
        return static_cast<double>(points_.size()) * spacing_.x * spacing_.y * spacing_.z;
    }

    const Solid& shape() const { return *shape_; }
    /// In cells, across its velocity; zero if it has none.
    double mean_section() const { return mean_section_; }

private:
    std::shared_ptr<const Solid> shape_;
    double mean_section_ = 0;
    std::vector<Vec3f> points_;
    Vec3 spacing_;
    std::uint64_t stride_ = 1;
};

/// The rows of the lattice that cross a side.
class InflowRows {
public:
    InflowRows(const CellGrid& grid, int side)
        : side_(side), counts_(grid.counts() * 2), end_(side % 2 * grid.counts()[side / 2]) {
        counts_[side / 2] = 1;
    }

    int side() const { return side_; }
    std::size_t count() const { return std::size_t(counts_.x) * counts_.y * counts_.z; }
    /// Where a row crosses the side, in cells.
    Vec3 place(std::size_t row) const;
    Vec3 inward() const { return unit_step(side_ / 2).as<double>() * (side_ % 2 == 0 ? 1.0 : -1.0); }

private:
    int side_;
    NodeIndex counts_;
    int end_;
};

}  // namespace sim::liquid
