// Takes particles through a step.
#pragma once

#include "kernels/particles/bounce.hpp"
#include "kernels/particles/system.hpp"

namespace sim::particles {

struct Integrator {
    const Model& model;
    Flight flight;
    const Obstacles& obstacles;
    double duration;  ///< s
    Population& particles;

    double radius_of(std::size_t index) const { return model.size_of(particles.id[index]) / 2; }
    double drag_rate_of(std::size_t index) const {
        return model.settings.drag / model.mass_of(particles.id[index]);
    }

    /// Ages and moves the particles from `begin` up to `end`, and returns how many are then alive. Those in
    /// free flight under gentle forces go eight at a time.
    std::size_t move(std::size_t begin, std::size_t end) const;

    /// Moves any one particle that has been aged, also one that is born, meets an obstacle or feels stiff
    /// forces.
    void move_one(std::size_t index, Supports& supports) const {
        const Particle start{
            {particles.position[index], particles.velocity[index]}, radius_of(index), drag_rate_of(index)};
        const Particle end =
            fly_among(obstacles, flight, start, min(particles.age[index], duration), duration, supports);
        particles.position[index] = end.position;
        particles.velocity[index] = end.velocity;
    }
};

}  // namespace sim::particles
