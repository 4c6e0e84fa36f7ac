// What is read from shallow water, in the world's own y.
#pragma once

#include "kernels/waves/solver.hpp"

namespace sim::waves {

/// Over the cell's centre: the level, or the bed itself where it is dry.
inline Vec3 surface_point(const Solver& solver, const Place& place) {
    const Basin& basin = solver.basin();
    const Vec2 center = basin.center(place);
    const std::size_t cell = basin.index(place);
    const double y = solver.is_wet(cell) ? solver.level(cell) - basin.lean(center)
                                         : basin.sample(solver.settings().bed, center);
    return {center.x, y, center.y};
}

struct Totals {
    double volume = 0;            ///< m³
    double kinetic_energy = 0;    ///< J
    double potential_energy = 0;  ///< J, from the origin
    Vec2 momentum;                ///< kg·m/s
    double max_speed = 0;         ///< m/s
};

Totals totals_of(const Solver& solver);

struct Reading {
    double ground = 0, level = 0;  ///< m
    Vec2 velocity;                 ///< m/s
};

/// Blends the cells around a place [x, z] that water joins to the one that holds it. None if that one is dry.
std::optional<Reading> read_at(const Solver& solver, const Vec2& point);

}  // namespace sim::waves
