// What is read off a liquid between two steps, whichever method moves it.
#pragma once

#include "kernels/liquid/level_set.hpp"

namespace sim::liquid {

/// m³ that it takes up. Cells inside it count as full, so particles that have bunched up count for less.
double volume_of(const LevelSet& level_set);

/// Closed, also along walls and solids, and facing out. A particle that is far from all others is an
/// octahedron of its volume.
Mesh surface_of(const LevelSet& level_set, const Particles& particles);

/// m: the y of the highest surface over [x, z], if there is one.
std::optional<double> height_at(const LevelSet& level_set, const Vec2& place);

struct Reading {
    double pressure = 0;  ///< Pa
    Vec3 velocity;        ///< m/s
};

/// The linear fit to the particles within a cell of a point, if that is in the liquid.
std::optional<Reading> reading_at(const LevelSet& level_set, const Particles& particles, const Vec3& point);

struct CellReading : Reading {
    double fraction = 0;  ///< of the cell that is liquid
};

/// Weighted means at the centres of the cells of the least box that holds the liquid.
DenseGrid<CellReading> resampled(const LevelSet& level_set, const Particles& particles);

}  // namespace sim::liquid
