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

void add_multiple(const TileSet& region, const FaceFields& fields, float multiple, FaceFields& sums);

/// The fields have their ghosts.
struct Advection {
    const CellGrid& grid;
    const FaceFields& velocity;
    const FaceFields& moves;  ///< cells that even out the particles
    const Field& fraction;
    const Field* pressure = nullptr;  ///< Pa, if it is wanted
    float cells_per_speed = 0;        ///< the substep over the cell's size
    Vec3f fall;                       ///< m/s that gravity adds
    /// A particle with less liquid around it flies freely, and one with twice as much follows the grid.
    float spray_fraction = 0;
    Vec3f low, high;  ///< the walls, as near as a particle may come
};

/// Writes the bin's particles, as they end the substep, to its place in `moved`. Each goes straight, at its
/// own new velocity. The midpoint rule would look that up downstream in a field that stands still, and so
/// feed the ripples on a fast stream.
void advect(const Advection& advection, const Particles& particles, const TileSort::Bin& bin,
            Particles& moved);

}  // namespace sim::liquid
