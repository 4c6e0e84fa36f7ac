// A solid that moves in shallow water, cut up by its cells for one substep.
#pragma once

#include "kernels/waves/ground.hpp"

namespace sim::waves {

/// A part of a solid's surface that is in one cell.
struct Facet {
    std::uint32_t cell = 0;
    bool is_sheet = false;
    Corners corners;
};

/// The solid in a cell under some level.
struct Displacement {
    double thickness = 0;   ///< m: its volume over the cell's area
    double waterplane = 0;  ///< the rate at which that grows with the level
};

/// A facet as seen from below. Summed over a closed surface, the water over each is the solid's own volume.
struct Plate {
    double share = 0;                 ///< of the cell; negative if it faces up
    std::array<double, 3> heights{};  ///< of its corners, rising

    static Plate of(const Facet& facet, const Basin& basin);
    Displacement under(double level) const;
};

/// A piece of a thin wall that faces a cell beyond its own. It feels that cell's pressure, and as it moves it
/// hands water over to it.
struct Paddle {
    std::uint32_t own = 0, ahead = 0;  ///< cells
    Vec3 normal;                       ///< along x or z
    Vec3 foot, head;
};

/// The finite volumes see a hull as steps of the floor, which close a face by more or less than the hull's
/// true section there. The water in the difference moves with the hull. Without it, a raft that drifts with a
/// current would drag on the grid.
struct Fringe {
    std::uint32_t cell = 0;  ///< before the face
    int axis = 0;
    Vec3 place;            ///< in the hull
    double pressed = 0;    ///< m² on which the hull also feels the step of the level
    double carried = 0;    ///< m² besides
    double wet_share = 1;  ///< of `pressed`, in the mean of the two levels
};

struct Hull {
    std::uint32_t solid = 0;  ///< index into the boundary's list
    double thickness = 0;     ///< m: twice its volume over its area
    std::vector<Facet> facets;
    std::vector<Paddle> paddles;
    std::vector<Fringe> fringes;
    std::vector<Sill> sills;  ///< where it is too thin to hold water back by filling a cell, in their order
};

/// The water that hulls are put into.
struct Moorings {
    const Basin& basin;
    const std::vector<double>& ground;
    const std::vector<double>& floor;
    const std::vector<double>& depth;

    double level(std::size_t cell) const { return floor[cell] + depth[cell]; }
};

/// Comes once the facets and the sills are there.
void add_fringes(const Moorings& moorings, Hull& hull);

}  // namespace sim::waves
