// One particle's way through a step, in legs that it chooses from its own forces and the obstacles in its
// way.
#pragma once

#include "kernels/particles/supports.hpp"

namespace sim::particles {

/// The most legs that a particle may try in one step.
inline constexpr int most_legs = 100'000;

/// The particle at the end of a step of `duration` seconds, of which `seconds` are left. Throws Divergence if
/// that takes more than `most_legs`. `supports` is scratch space.
Particle fly_among(const Obstacles& obstacles, const Flight& flight, const Particle& start, double seconds,
                   double duration, Supports& supports);

}  // namespace sim::particles
