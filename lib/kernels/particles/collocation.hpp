// Flight under stiff forces: exponential collocation of sixth order, which measures its own error.
//
// The force along a leg is taken to be the cubic through its values at the four Lobatto points, and the
// motion under that force and the drag is integrated exactly. The points are found by iteration.
#pragma once

#include <optional>

#include "kernels/particles/flight.hpp"

namespace sim::particles {

struct Collocated {
    std::optional<Kinematics<double>> end;  ///< none if the error is too large
    double next_seconds = 0;                ///< the length of leg to try next
};

/// Flies for `seconds`, from `time` seconds into the step. Throws Divergence where the coordinates are too
/// coarse for the forces.
Collocated collocate(const Flight& flight, const Particle& start, double time, double seconds);

}  // namespace sim::particles
