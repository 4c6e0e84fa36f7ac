// Surface tension, as the pressure tension × curvature at the surface of the ghost fluid.
#pragma once

#include "kernels/liquid/flip/stage.hpp"

namespace sim::liquid {

/// Scratch.
class Tension {
public:
    explicit Tension(const CellGrid& grid) : liquid_(grid), solid_(grid), spare_(grid) {}

    /// Gives the faces that cross the surface the push which the projection then turns into that pressure.
    /// `reach` is the projection's.
    void add(const Stage& stage, const FaceFields& reach, FaceFields& velocity);

private:
    void smooth(const TileSet& region, Field& field);
    void find_surroundings(const Stage& stage);

    Field liquid_, solid_;  ///< their shares of what is around each cell
    Field spare_;
};

}  // namespace sim::liquid
