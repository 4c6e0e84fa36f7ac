// The three rules, and how they share a boid's acceleration with its behaviours and its bounds.
#pragma once

#include "kernels/boids/behaviors.hpp"

namespace sim::boids {

/// Flies a flock for one step. All the arguments but the step must outlive it.
struct Pilot {
    Pilot(const Model& flock_model, std::span<const Target> targets, const Obstacles& in_the_way,
          const Step& step);

    /// Steers and moves the boids in the slots from `begin` up to `end`, no more than Neighborhoods holds,
    /// and stores them at those indices of the state. Returns how many neighbours they have in all.
    std::uint64_t fly(const SortedFlock& flock, std::size_t begin, std::size_t end, State& state) const;

    const Model& model;
    const Obstacles& obstacles;  ///< none unless the flock avoids them
    Agility agility;
    Behaviors behaviors;
    Random ties, restarts;
    RuleWeights gains;
};

}  // namespace sim::boids
