// A flock's list of behaviours, with their targets and fields fixed for one step.
#pragma once

#include "kernels/boids/avoidance.hpp"
#include "kernels/boids/flock.hpp"

namespace sim::boids {

class Behaviors {
public:
    /// All the arguments but the step must outlive this.
    Behaviors(const Model& model, const Agility& agility, std::span<const Target> targets,
              const Obstacles& obstacles, const Step& step);

    /// The weighted acceleration that a behaviour asks of a boid. Moves the boid's progress along a path on.
    Vec3 request(std::size_t behavior, std::size_t id, const Boid& boid, State& state) const;

private:
    struct Prepared {
        Vec3 target;
        VelocityField field;
        std::size_t path = 0;
    };
    struct Request;

    const Model& model_;
    const Agility& agility_;
    std::span<const Target> targets_;
    const Obstacles& obstacles_;
    Random wander_random_;
    double elapsed_;  ///< s; runs during a pre-roll too
    std::vector<Prepared> prepared_;
    const AvoidObstacles* avoidance_;  ///< if set, the way to a goal leads round colliders
};

}  // namespace sim::boids
