#include "kernels/waves/measures.hpp"

#include "kernels/parallel/parallel.hpp"

namespace sim::waves {
namespace {

constexpr std::size_t rows_in_a_sum = 32;

Totals joined(const Totals& a, const Totals& b) {
    return {a.volume + b.volume, a.kinetic_energy + b.kinetic_energy, a.potential_energy + b.potential_energy,
            a.momentum + b.momentum, max(a.max_speed, b.max_speed)};
}

/// For each unit of a cell's area and of density. `max_speed` is squared.
Totals sum_row(const Solver& solver, int row) {
    const Basin& basin = solver.basin();
    const double lean_of_origin = basin.lean({});
    Totals sum;
    for (std::size_t cell = basin.index({0, row}), end = cell + basin.counts[0]; cell < end; ++cell) {
        const double depth = solver.water().depth[cell];
        if (depth == 0) continue;
        const Vec2 velocity = solver.water().velocity(cell);
        const double height = solver.ground(cell) + depth / 2 - lean_of_origin;
        sum = joined(sum, {depth, depth * squared_length(velocity) / 2, depth * basin.gravity * height,
                           velocity * depth, squared_length(velocity)});
    }
    return sum;
}

bool are_joined(const Solver& solver, const Place& one, const Place& other, int axis) {
    const std::size_t first = solver.basin().index(one), second = solver.basin().index(other);
    return first == second || solver.joins_next(min(first, second), max(first, second), axis);
}

}  // namespace

Totals totals_of(const Solver& solver) {
    const auto of_rows = [&](std::size_t begin, std::size_t end) {
        Totals sum;
        for (std::size_t row = begin; row < end; ++row)
            sum = joined(sum, sum_row(solver, static_cast<int>(row)));
        return sum;
    };
    const Totals sum = parallel_reduce(solver.basin().counts[1], rows_in_a_sum, Totals(), of_rows, joined);
    const double area = solver.basin().cell_area(), weight = area * solver.settings().density;
    return {sum.volume * area, sum.kinetic_energy * weight, sum.potential_energy * weight,
            sum.momentum * weight, sqrt(sum.max_speed)};
}

std::optional<Reading> read_at(const Solver& solver, const Vec2& point) {
    const Basin& basin = solver.basin();
    const Place own = basin.place_of(point);
    if (!solver.is_wet(basin.index(own))) return std::nullopt;
    const Vec2 offset = (point - basin.center(own)) / basin.cell_size;
    const auto toward_point = [&](const Place& from, int axis) {
        Place to = from;
        to[axis] = clamp(from[axis] + (offset[axis] < 0 ? -1 : 1), 0, basin.counts[axis] - 1);
        return are_joined(solver, from, to, axis) ? to : from;
    };
    Reading reading;
    const auto add = [&](const Place& place, double weight) {
        const std::size_t cell = basin.index(place);
        reading.ground += weight * solver.ground(cell);
        reading.level += weight * solver.level(cell);
        reading.velocity += solver.water().velocity(cell) * weight;
    };
    for (const auto& [row, weight] :
         {std::pair(own, 1 - abs(offset.y)), std::pair(toward_point(own, 1), abs(offset.y))}) {
        add(row, weight * (1 - abs(offset.x)));
        add(toward_point(row, 0), weight * abs(offset.x));
    }
    reading.ground -= basin.lean(point);
    reading.level -= basin.lean(point);
    return reading;
}

}  // namespace sim::waves
