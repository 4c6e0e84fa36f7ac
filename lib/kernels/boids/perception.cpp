#include "kernels/boids/perception.hpp"

#include <algorithm>

#include "kernels/parallel/parallel.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim::boids {

void SortedFlock::sort(const Senses& flock_senses, const State& state) {
    constexpr double shortest_period = 2.01;  // radii: a diameter, and room for rounding
    constexpr double cell_length = 0.25;      // radii along x: keeps consecutive boids close together
    constexpr std::size_t grain = 2048;

    senses = flock_senses;
    Wrap long_wrap = senses.wrap;
    for (int axis = 0; axis < 3; ++axis) {
        const bool is_short = senses.wrap.period[axis] < shortest_period * senses.radius;
        short_period[axis] = is_short ? senses.wrap.period[axis] : 0;
        long_wrap.period[axis] -= short_period[axis];
        position[axis].resize(state.size() + lane_count);
        rounded_velocity[axis].resize(state.size() + lane_count);
        velocity[axis].resize(state.size() + lane_count);
    }
    if (senses.nearest > 0) {
        constexpr std::uint32_t leaf_size = 16;  // about twice the usual count of neighbours
        tree = tree_of_points(state.position, leaf_size, Bvh::Split::full_leaves);
        slot_of.resize(state.size());
    } else {
        grid.build(state.position, Vec3{cell_length, 1, 1} * senses.radius, long_wrap);
    }
    const std::span<const std::uint32_t> order = senses.nearest > 0 ? tree.items() : grid.ids();

    id.resize(state.size());
    parallel_for(state.size(), grain, [&](std::size_t slot) {
        const std::uint32_t index = order[slot];
        if (senses.nearest > 0) slot_of[index] = static_cast<std::uint32_t>(slot);
        id[slot] = state.id[index];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            position[axis][slot] = state.position[index][axis];
            rounded_velocity[axis][slot] = static_cast<float>(state.velocity[index][axis]);
            velocity[axis][slot] = state.velocity[index][axis];
        }
    });
}

}  // namespace sim::boids
