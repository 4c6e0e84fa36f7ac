#include "kernels/crowd/neighbors.hpp"

#include <functional>

#include "kernels/crowd/model.hpp"
#include "kernels/crowd/state.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim::crowd {

void Neighbors::find(const Model& model, State& state, double range, int count) {
    // Rows a little taller than most neighbours are far let a search cover only three of them.
    constexpr double row_over_spread = 1.35, cells_per_square = 4;
    const double spread = state.neighbor_spread > 0 ? state.neighbor_spread : min(range, 2.0);
    // The search of somebody who is all alone crosses no more rows than there are people.
    const double lowest_row = max(0.1, range / static_cast<double>(state.size()));
    const double row_height = min(max(row_over_spread * spread, lowest_row), range);
    grid.build(state.position, {row_height / cells_per_square, row_height});

    bodies.resize(size() + lane_count);
    speeds.resize(size());
    parallel_for(size(), 4 * slot_grain, [&](std::size_t slot) {
        const std::uint32_t index = index_in(slot);
        bodies[slot].set_motion(state.position[index], state.velocity[index]);
        const Person& person = model.person(state.id[index]);
        speeds[slot] = static_cast<float>(person.speed);
        bodies[slot].radius = static_cast<float>(person.radius);
        bodies[slot].slot = static_cast<float>(slot);
    });

    ranks = min(static_cast<std::size_t>(count), size() - 1);
    nearest.resize(size() * ranks);
    if (ranks == 0) return;
    const auto search = [&](std::size_t begin, std::size_t end) {
        return search_slots(*this, state.position, begin, end, range, row_over_spread * spread);
    };
    state.neighbor_spread =
        parallel_reduce(size(), slot_grain, 0.0, search, std::plus()) / static_cast<double>(size());
}

}  // namespace sim::crowd
