// The loop of a solver whose bodies do not act on each other.
#pragma once

#include "kernels/parallel/parallel.hpp"
#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

/// Throws BodyDivergence for the first body whose `step(body)` diverges.
inline void step_each_body(std::size_t count, FunctionRef<void(std::size_t)> step) {
    parallel_for(count, 1, [&](std::size_t body) {
        try {
            step(body);
        } catch (const Divergence& cause) {
            throw BodyDivergence(body, cause);
        }
    });
}

}  // namespace sim::rigid
