// How an elastic solid is taken through time.
#pragma once

namespace sim {

enum class Stepping {
    automatic,       ///< whichever of the two is cheaper, from moment to moment
    explicit_steps,  ///< Verlet's rule, in steps shorter than sound takes to cross an element
    implicit_steps,  ///< Newton's method, in steps as long as their error allows
};

}  // namespace sim
