// A flock, after Reynolds 1987, "Flocks, Herds, and Schools: A Distributed Behavioral Model".
#pragma once

#include "kernels/boids/perception.hpp"
#include "kernels/boids/steering.hpp"
#include "kernels/collision/ball/obstacles.hpp"
#include "kernels/core/step.hpp"

namespace sim::boids {

struct Model {
    /// Throws InvalidSetting.
    Model(Settings flock_settings, const Random& flock_random);

    /// The last `avoid_obstacles` that has a weight, or null.
    const AvoidObstacles* avoidance() const;

    /// The speed at which a boid that is at rest sets off.
    double starting_speed() const { return max(settings.min_speed, settings.cruise_speed.value_or(0)); }

    Settings settings;  ///< with the automatic choices filled in
    Random random;
    Senses senses;
    std::vector<Path> paths;  ///< of the behaviours that follow one, in their order
};

/// The rest of the world at the start of a step.
struct Surroundings {
    const collision::ball::Obstacles& obstacles;  ///< only a flock that avoids them looks at them
    std::span<const Target> targets;              ///< one for each behaviour, if any behaviour has a target
};

struct Scratch {
    SortedFlock sorted;
};

/// Positions are brought into bounds that wrap, and onto the plane. A boid at rest that has to move gets a
/// random heading.
State initial_state(const Model& model, std::vector<Vec3> positions, std::vector<Vec3> velocities);

/// Throws InvalidSetting unless the state is one of `count` boids of this model.
void check_state(const Model& model, const State& state, std::size_t count);

void step(const Model& model, State& state, Scratch& scratch, const Surroundings& surroundings,
          const Step& step);

struct Statistics {
    double polarization = 0;  ///< the length of the mean heading
    double mean_speed = 0;    ///< m/s
    double mean_neighbors = 0;
};

Statistics statistics(const State& state);

}  // namespace sim::boids
