#include "kernels/crowd/measures.hpp"

#include <algorithm>
#include <functional>

#include "kernels/geometry/mesh/polygon.hpp"
#include "kernels/geometry/search/nearby_items.hpp"
#include "kernels/geometry/search/neighbor_grid.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {

std::size_t count_of(const State& state, Status status) {
    return static_cast<std::size_t>(std::ranges::count(state.status, status));
}

std::uint32_t surface_of(const Model& model, const State& state, std::size_t index) {
    if (state.surface.empty()) return 0;
    return model.building.surface_after(state.surface[index],
                                        {state.stride_start[index], state.position[index]});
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
    std::vector<Vec2> shelved(state.surface.size());
    for (std::size_t index = 0; index < shelved.size(); ++index)
        shelved[index] = state.position[index] + model.building.surface(state.surface[index]).shelf;
    const std::span<const Vec2> places = shelved.empty() ? state.position : shelved;
    NeighborGrid grid;
    grid.build(places, {2 * range, 2 * range});
    const auto deepest_of_block = [&](std::size_t begin, std::size_t end) {
        double deepest = 0;
        for (std::size_t slot = begin; slot < end; ++slot) {
            const std::uint32_t index = grid.ids()[slot];
            Bounds near = bounds_around(places[index], range);
            near.low.y = places[index].y;  // lower rows hold earlier slots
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

std::vector<AreaMeasure> measure_areas(const Model& model, const State& state,
                                       std::span<const MeasuredArea> areas) {
    if (areas.empty()) return {};
    const auto on_level = [](const Vec2& place, std::uint32_t level) {
        return Vec3{place.x, place.y, static_cast<double>(level)};
    };
    std::vector<Bounds> bounds(areas.size());
    for (std::size_t area = 0; area < areas.size(); ++area) {
        for (const Vec2& corner : areas[area].corners) bounds[area].add(on_level(corner, areas[area].level));
    }
    const NearbyItems nearby(bounds);
    std::vector<double> counts(areas.size()), total_speeds(areas.size());
    for (std::size_t index = 0; index < state.size(); ++index) {
        const Vec3 place = on_level(state.position[index], surface_of(model, state, index));
        nearby.for_each_near({place, place}, [&](std::uint32_t area) {
            if (!bounds[area].contains(place) || !contains(areas[area].corners, state.position[index]))
                return;
            counts[area] += 1;
            total_speeds[area] += length(state.velocity[index]);
        });
    }
    std::vector<AreaMeasure> measures(areas.size());
    for (std::size_t area = 0; area < areas.size(); ++area) {
        measures[area].density = counts[area] / abs(signed_area(areas[area].corners));
        if (counts[area] > 0) measures[area].mean_speed = total_speeds[area] / counts[area];
    }
    return measures;
}

void DensityMap::add_sample(const Model& model, const State& state) {
    std::vector<std::pair<double, double>> occupied;  // a row and a column for each person
    for (std::size_t index = 0; index < state.size(); ++index) {
        const Vec2 cells = state.position[index] / cell_size_;
        if (surface_of(model, state, index) == level_) occupied.emplace_back(floor(cells.y), floor(cells.x));
    }
    std::ranges::sort(occupied);

    const auto key_of = [](const Cell& cell) { return std::pair(cell.row, cell.column); };
    const auto known = static_cast<std::ptrdiff_t>(cells_.size());
    for (auto first = occupied.begin(), next = first; first != occupied.end(); first = next) {
        next = std::find_if(first, occupied.end(), [&](const auto& key) { return key != *first; });
        const auto count = static_cast<double>(next - first);
        const auto cell =
            std::ranges::lower_bound(cells_.begin(), cells_.begin() + known, *first, {}, key_of);
        if (cell == cells_.begin() + known || key_of(*cell) != *first) {
            cells_.push_back({first->first, first->second, count, count});
        } else {
            *cell = {cell->row, cell->column, cell->total + count, max(cell->most, count)};
        }
    }
    std::ranges::inplace_merge(cells_, cells_.begin() + known, {}, key_of);
    ++samples_;
}

}  // namespace sim::crowd
