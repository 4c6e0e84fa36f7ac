// The faces in solids and on walls have no pressure to stop them, but particles sample them. These take from
// their velocity what would lead through the wall.
#pragma once

#include "kernels/liquid/flip/stage.hpp"

namespace sim::liquid {

void stop_at_solids(const Stage& stage, FaceFields& faces);
void stop_at_walls(const Stage& stage, FaceFields& faces);

}  // namespace sim::liquid
