#include "kernels/crowd/measures.hpp"

#include <algorithm>
#include <functional>

#include "kernels/geometry/mesh/polygon.hpp"
#include "kernels/geometry/search/neighbor_grid.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {

std::size_t count_of(const State& state, Status status) {
    return static_cast<std::size_t>(std::ranges::count(state.status, status));
}

std::size_t crossings(const Model& model, const State& state, std::size_t line) {
    std::size_t count = 0;
    for (std::size_t id = 0; id < model.person_count(); ++id)
        count += state.has_crossed[id * model.counting_lines.size() + line];
    return count;
}

double mean_speed(const State& state) {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        double sum = 0;
        for (std::size_t index = begin; index < end; ++index) sum += length(state.velocity[index]);
        return sum;
    };
    const double total = parallel_reduce(state.size(), 2048, 0.0, of_block, std::plus());
    return total / static_cast<double>(max<std::size_t>(state.size(), 1));
}

double max_overlap(const Model& model, const State& state) {
    if (state.size() < 2) return 0;
    const double range = 2 * model.largest_radius;
    NeighborGrid grid;
    grid.build(state.position, {2 * range, 2 * range});
    const auto deepest_of_block = [&](std::size_t begin, std::size_t end) {
        double deepest = 0;
        for (std::size_t slot = begin; slot < end; ++slot) {
            const std::uint32_t index = grid.ids()[slot];
            Bounds near = bounds_around(state.position[index], range);
            near.low.y = state.position[index].y;  // lower rows hold earlier slots
            grid.for_each_run(near, [&](NeighborGrid::Run run) {
                for (std::size_t later = max<std::size_t>(run.begin, slot + 1); later < run.end; ++later) {
                    const std::uint32_t other = grid.ids()[later];
                    const double squared_gap = squared_length(state.position[other] - state.position[index]);
                    if (squared_gap >= square(range)) continue;
                    const double reach =
                        model.person(state.id[index]).radius + model.person(state.id[other]).radius;
                    deepest = max(deepest, reach - sqrt(squared_gap));
                }
            });
        }
        return deepest;
    };
    return parallel_reduce(state.size(), 512, 0.0, deepest_of_block,
                           [](double a, double b) { return max(a, b); });
}

AreaMeasure measure_area(const State& state, const Polygon& area) {
    double count = 0, total_speed = 0;
    for (std::size_t index = 0; index < state.size(); ++index) {
        if (!contains(area, state.position[index])) continue;
        count += 1;
        total_speed += length(state.velocity[index]);
    }
    return {count / abs(signed_area(area)), count > 0 ? std::optional(total_speed / count) : std::nullopt};
}

}  // namespace sim::crowd
