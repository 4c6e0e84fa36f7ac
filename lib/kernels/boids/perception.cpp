#include "kernels/boids/perception.hpp"

#include "kernels/parallel/parallel.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim::boids {
namespace {

/// Ids are in no order in space, so a large flock would wait for memory at every boid without this.
SIM_INLINE void prefetch(const Vec3& vector) {
    __builtin_prefetch(&vector.x);
    __builtin_prefetch(&vector.z);
}

}  // namespace

void SortedFlock::sort(const Senses& flock_senses, std::span<const Vec3> positions,
                       std::span<const Vec3> velocities) {
    constexpr double shortest_period = 2.01;  // radii: a diameter, and room for rounding
    constexpr double cell_length = 0.25;      // radii along x: keeps consecutive boids close together
    constexpr std::size_t grain = 4096, prefetch_distance = 24;

    senses = flock_senses;
    Wrap long_wrap = senses.wrap;
    for (int axis = 0; axis < 3; ++axis) {
        const bool is_short = senses.wrap.period[axis] < shortest_period * senses.radius;
        short_period[axis] = is_short ? senses.wrap.period[axis] : 0;
        long_wrap.period[axis] -= short_period[axis];
        position[axis].resize(positions.size() + lane_count);
        velocity[axis].resize(positions.size() + lane_count);
    }
    grid.build(positions, Vec3{cell_length, 1, 1} * senses.radius, long_wrap);

    const std::span<const std::uint32_t> ids = grid.ids();
    parallel_for(ids.size(), grain, [&](std::size_t slot) {
        const std::uint32_t later = ids[min(slot + prefetch_distance, ids.size() - 1)];
        prefetch(positions[later]);
        prefetch(velocities[later]);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            position[axis][slot] = positions[ids[slot]][axis];
            velocity[axis][slot] = static_cast<float>(velocities[ids[slot]][axis]);
        }
    });
}

}  // namespace sim::boids
