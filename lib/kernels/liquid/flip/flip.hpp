// The solver `flip`: particles that carry the liquid, and a staggered grid on which the forces are found.
//
// A substep scatters the particles' affine velocities to the faces (APIC; Jiang, Schroeder, Selle, Teran and
// Stomakhin 2015), adds gravity, projects the flow (projection.hpp), lets viscosity act (viscosity.hpp), and
// moves the particles through the result  (transfers.hpp, collisions.hpp). A flow without
// divergence still lets particles bunch, so a second, loose solve moves them toward an even density and
// leaves their velocities alone (Kugelstadt, Longva, Thuerey and Bender 2019).
#pragma once

#include "kernels/liquid/level_set.hpp"

namespace sim::liquid {

/// Both outlive it. It updates the level set in each substep.
std::unique_ptr<Solver> make_flip(const Settings& settings, LevelSet& level_set);

}  // namespace sim::liquid
