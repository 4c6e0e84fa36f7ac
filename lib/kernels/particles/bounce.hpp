// A particle's way through a step among obstacles: bounces at the moment of impact, then sliding and rest.
#pragma once

#include "kernels/particles/flight.hpp"
#include "kernels/particles/obstacle.hpp"

namespace sim::particles {

/// The particle at the end of the step, of which `seconds` are left.
Particle fly_among(const Obstacles& obstacles, const Flight& flight, Particle start, double seconds);

}  // namespace sim::particles
