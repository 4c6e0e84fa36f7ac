// One fixed step of the world.
#pragma once

#include <cstdint>

#include "kernels/math/vector.hpp"

namespace sim {

struct Step {
    double duration = 1.0 / 60;  ///< s
    Vec3 gravity{0, -9.81, 0};   ///< m/s²
    std::uint64_t index = 0;     ///< steps taken before this one, pre-roll included; feeds random numbers
    double start_time = 0;       ///< s on the animation clock, which stands at 0 during a pre-roll
    double end_time = 0;

    /// The animation clock part of the way through the step.
    double time_at(double fraction) const { return start_time + fraction * (end_time - start_time); }

    /// The step after this one, with the animation clock running.
    Step next() const { return {duration, gravity, index + 1, end_time, end_time + duration}; }
};

}  // namespace sim
