// Lets the sheets and the elastic solids of an island feel the fluids that they are in.
#pragma once

#include "kernels/coupling/surfaces.hpp"

namespace sim::coupling {

/// When in a substep a deformable is dragged.
enum class DragTurn { sheets, before_implicit_solids, after_explicit_solids };

void apply_drags(Surfaces& surfaces, DragTurn turn, double seconds);

}  // namespace sim::coupling
