// What changes while a flock flies.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/core/state.hpp"
#include "kernels/math/vector.hpp"

namespace sim::boids {

struct State {
    // These are in the order of the last step's grid, so that the next step, and each of its threads, finds
    // neighbours together in memory. A place in these is called an index.
    std::vector<std::uint32_t> id;
    std::vector<Vec3> position;  ///< m
    std::vector<Vec3> velocity;  ///< m/s

    std::vector<double> path_progress;  ///< m along each path for the boid with id 0, then for the next
    std::uint64_t neighbors_seen = 0;   ///< by all the boids together, in the last step

    std::size_t size() const { return id.size(); }

    /// One of the fields above, in the order of the ids.
    std::vector<Vec3> by_id(const std::vector<Vec3>& field) const;

    void list_fields(const StateVisitor& visit) {
        visit("id", id);
        visit("position", position);
        visit("velocity", velocity);
        visit("path_progress", path_progress);
        visit("neighbors_seen", neighbors_seen);
    }
};

}  // namespace sim::boids
