// Takes one neighbourhood through a step by itself, with as much effort as its error asks for.
#pragma once

#include "kernels/rigid/direct/direct_solver.hpp"
#include "kernels/rigid/neighborhoods.hpp"

namespace sim::rigid {

/// How a body takes a step. Of those of a neighbourhood's bodies, the last in this order holds for all.
enum Route : std::uint8_t {
    with_the_rest = 0,  ///< through the scene's one heap solver
    alone,
    alone_after_error,  ///< that solver has just failed it
    alone_and_direct,
    absent,  ///< it has taken the step elsewhere
};

/// Fills in all of an island but its bodies and joints. A heap doubles its substeps until its error is small,
/// and at last is solved directly. Throws BodyDivergence.
void advance_alone(Island& island, const Neighborhood& neighborhood, Route route, const StepStart& start,
                   const Surroundings& surroundings, DirectSolver& direct);

/// What a heap's error makes of its refinement, for the next step.
std::uint8_t next_refinement(std::uint8_t refinement, double error);

}  // namespace sim::rigid
