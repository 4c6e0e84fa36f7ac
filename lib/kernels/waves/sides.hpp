// What crosses the four sides of a basin. Side 2 × axis is the low one along that axis, and the next the
// high.
#pragma once

#include "kernels/waves/basin.hpp"

namespace sim::waves {

/// The water on one side of a face.
struct FaceWater {
    double depth = 0;
    double along = 0, across = 0;  ///< m/s along the face's axis, and along the other
};

/// Along the face's axis, for each metre of the face and each unit of density.
struct FaceFlux {
    double volume = 0;
    double along = 0;  ///< of momentum, less the hydrostatic thrust of the water inside
    double across = 0;
};

class Sides {
public:
    enum class Kind : std::uint8_t { wall, periodic, open, inflow };

    /// `levels` are the heights that the water starts at, by cell. Throws InvalidSetting.
    Sides(const Settings& settings, const Basin& basin, std::span<const double> levels);

    /// Throws InvalidSetting for an inflow through which nothing could ever come.
    void check_inflows(std::span<const double> ground) const;

    /// Sets the water outside as it is at a time.
    void look_outside(double time, std::span<const double> ground);

    Kind kind(int side) const { return kinds_[side]; }
    /// Whether there is water outside it.
    bool feeds(int side) const { return speeds_[side] > 0; }
    /// m/s along an axis of the fastest wave that may come in.
    double speed(int axis) const { return max(speeds_[2 * axis], speeds_[2 * axis + 1]); }

    /// Through face `position` of a side that is not periodic.
    FaceFlux flux(int side, int position, FaceWater inside) const;

private:
    Place cell_at(int side, int position) const;

    const Settings* settings_;
    const Basin* basin_;
    std::array<Kind, 4> kinds_{};
    std::array<std::vector<double>, 4> first_levels_;  ///< of an inflow
    std::array<std::vector<FaceWater>, 4> outside_;    ///< its `along` points out
    std::array<double, 4> speeds_{};
};

}  // namespace sim::waves
