// Surface tension, as the pressure tension × curvature at the surface of the ghost fluid.
#pragma once

#include "kernels/liquid/flip/stage.hpp"

namespace sim::liquid {

/// Scratch.
class Tension {
public:
    explicit Tension(const CellGrid& grid) : smooth_(grid), spare_(grid) {}

    /// Gives the faces that cross the surface the push which the projection then turns into that pressure.
    /// `reach` is the projection's.
    void add(const Stage& stage, const FaceFields& reach, FaceFields& velocity);

private:
    Field smooth_, spare_;
};

}  // namespace sim::liquid
