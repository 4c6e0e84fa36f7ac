// The solids that move in shallow water, cut up by its cells.
#pragma once

#include "kernels/coupling/fluid/boundary.hpp"
#include "kernels/waves/ground.hpp"
#include "kernels/waves/hollows.hpp"

namespace sim::waves {

/// A part of a solid's surface that is in one cell.
struct Facet {
    std::uint32_t cell = 0;
    bool is_sheet = false;
    Corners corners;
};

/// A piece of an upright wall that faces a cell beyond its own. It feels that cell's pressure, and as it moves
/// it hands water over to it. Otherwise a sliver of a cell would have to pass on all that the wall displaces,
/// and a thin wall would have the same pressure on both sides.
struct Paddle {
    std::uint32_t own = 0, ahead = 0;  ///< cells
    Vec3 normal;                       ///< along x or z
    double width = 0;                  ///< m
    Vec3 foot, head;
};

struct Hull {
    std::uint32_t solid = 0;  ///< index into the boundary's list
    double thickness = 0;     ///< m: twice its volume over its area
    std::vector<Facet> facets;
    std::vector<Paddle> paddles;
    std::vector<Sill> sills;  ///< where it is too thin to hold water back by filling a cell
};

/// The water that hulls are put into.
struct Moorings {
    const Basin& basin;
    const std::vector<double>& ground;
    const std::vector<double>& floor;
    const std::vector<double>& depth;

    double level(std::size_t cell) const { return floor[cell] + depth[cell]; }
};

/// m/s that no part of a solid exceeds within `region`; zero if it meets no water within `seconds`.
double speed_in_water(const Collider& solid, const Moorings& moorings, const Bounds& region, double seconds);

/// Holds only scratch.
class HullCutter {
public:
    /// Shapes without end are cut off at `region`.
    explicit HullCutter(const Bounds& region) : region_(region) {}

    /// Empty if no water is near. `flooded` is the share of a body's hollows that water has filled; it grows
    /// through `seconds`, which are infinite for the start.
    Hull cut(const coupling::ImmersedSolid& solid, const Moorings& moorings, double& flooded, double seconds);

private:
    struct Prepared {
        std::shared_ptr<const Solid> solid;  ///< keeps its address taken
        Outline outline;
        std::optional<Hollows> hollows;
        double thickness = 0;
    };

    const Prepared& prepared(const coupling::ImmersedSolid& solid, double cell_size);

    Bounds region_;
    std::map<std::pair<const Solid*, bool>, Prepared> prepared_;  ///< by solid, and whether it is a body
};

}  // namespace sim::waves
