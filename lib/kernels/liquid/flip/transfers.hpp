// From the particles to the faces of the grid, and back. The arithmetic is in vector lanes.
#pragma once

#include "kernels/liquid/level_set.hpp"

namespace sim::liquid {

/// Mass, in cells of liquid, and momentum.
using FaceSums = std::array<FieldOf<Vec2f>, 3>;

void scatter_motion(const CellGrid& grid, const Particles& particles, const TileSort::Bin& bin,
                    FaceSums& sums);
/// Every face gains `gain`, in m/s.
void find_velocity(const TileSet& region, const FaceSums& sums, const Vec3f& gain, FaceFields& mass,
                   FaceFields& velocity);

/// Adds the way that the velocity goes, in cells.
void add_moves(const TileSet& region, const FaceFields& velocity, float cells_per_speed, FaceFields& moves);

/// The fields have their ghosts.
struct Advection {
    const CellGrid& grid;
    const FaceFields& velocity;
    const FaceFields& moves;  ///< cells in the substep
    const Field& fraction;
    const Field* pressure = nullptr;  ///< Pa, if it is wanted
    float cells_per_speed = 0;        ///< the substep over the cell's size
    Vec3f fall;                       ///< m/s that gravity adds
    Vec3f low, high;                  ///< the walls, as near as a particle may come
};

/// Writes the bin's particles, as they end the substep, to its place in `moved`.
void advect(const Advection& advection, const Particles& particles, const TileSort::Bin& bin,
            Particles& moved);

}  // namespace sim::liquid
