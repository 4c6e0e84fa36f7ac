// Makes hulls of the solids that move in shallow water.
#pragma once

#include "kernels/coupling/fluid/boundary.hpp"
#include "kernels/waves/hollows.hpp"
#include "kernels/waves/hull.hpp"

namespace sim::waves {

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
