// The bed with the colliders that stand still on it.
#pragma once

#include "kernels/waves/outline.hpp"

namespace sim::waves {

/// A solid that fills a cell between two heights, with room for water under it: a bridge or a sluice gate.
struct Slab {
    std::uint32_t cell = 0;
    double low = 0, high = 0;
};

/// A wall that is too thin to hold a cell's centre, between a cell and the next along an axis.
struct Sill {
    std::uint32_t cell = 0;
    int axis = 0;
    double top = 0;
};

struct Ground {
    std::vector<double> heights;  ///< by cell
    std::vector<Sill> sills;
    std::vector<Slab> slabs;  ///< in the order of their cells
};

/// The bed in triangles, true to a small part of a cell.
Mesh mesh_of_bed(const Basin& basin, const Heights& bed);

/// What stands on the bed at a cell's centre raises it. So does a sheet, at whatever height it is.
/// `region` holds all that water could reach.
Ground make_ground(const Basin& basin, const Heights& bed, std::span<const Collider> colliders,
                   const Bounds& region);

}  // namespace sim::waves
