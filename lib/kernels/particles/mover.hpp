// Takes the particles that live through a step from one population to the next.
#pragma once

#include "kernels/particles/bounce.hpp"
#include "kernels/particles/system.hpp"

namespace sim::particles {

struct Mover {
    const Model& model;
    Flight flight;
    std::vector<Obstacle> obstacles;
    double duration;  ///< s
    const Population& before;
    Population& after;

    double radius_of(std::uint64_t id) const { return model.size_of(id) / 2; }
    double drag_rate_of(std::uint64_t id) const { return model.settings.drag / model.mass_of(id); }

    /// Moves `count` consecutive particles, from index `from` of one population to index `to` of the other.
    /// Those in free flight go eight at a time.
    void move_run(std::size_t from, std::size_t to, std::size_t count) const;

    /// The position and velocity of any one particle, also one that is born or meets an obstacle in the step.
    void move_one(std::size_t from, std::size_t to) const {
        const std::uint64_t id = before.id[from];
        const double seconds = min(before.age[from] + duration, duration);
        const Particle start{{before.position[from], before.velocity[from]}, radius_of(id), drag_rate_of(id)};
        const Particle end = fly_among(obstacles, flight, start, seconds);
        after.position[to] = end.position;
        after.velocity[to] = end.velocity;
    }
};

}  // namespace sim::particles
