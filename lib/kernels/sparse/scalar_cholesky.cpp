#include "kernels/sparse/scalar_cholesky.hpp"

#include <algorithm>
#include <atomic>
#include <cassert>

namespace sim::sparse {
namespace {

/// Smaller parts would save less arithmetic than their bookkeeping costs.
constexpr std::size_t most_uncut_scalars = 24;

std::size_t in_threes(std::size_t count) { return (count + 2) / 3 * 3; }

/// A front's counts are multiples of three, so idle rows follow the separator's own rows and the others.
Front front_of_scalars(const Separator& separator) {
    const std::size_t pivots = in_threes(separator.own);
    return {nullptr, pivots + in_threes(separator.rows.size() - separator.own), pivots};
}

/// Where the row at `place` among a separator's is in its front.
std::size_t slot_of(const Separator& separator, std::size_t place) {
    return place < separator.own ? place : place - separator.own + in_threes(separator.own);
}

}  // namespace

void Row::add(std::uint32_t column, double value) {
    const auto found = std::ranges::find(columns, column);
    if (found != columns.end()) {
        values[found - columns.begin()] += value;
        return;
    }
    columns.push_back(column);
    values.push_back(value);
}

ScalarCholesky::ScalarCholesky(std::span<const Row> rows, std::span<const Vec3> places)
    : FrontTree(dissect([&](std::uint32_t row) { return std::span(rows[row].columns); }, places,
                        most_uncut_scalars),
                front_of_scalars, 3) {
    std::atomic<bool> is_positive = true;
    from_the_leaves([&](std::size_t index) {
        gather_front(index, rows);
        if (!eliminate(front_of(index), factor_of(index))) is_positive = false;
    });
    is_positive_ = is_positive;
    release_fronts();
}

void ScalarCholesky::gather_front(std::size_t index, std::span<const Row> rows) const {
    const Separator& separator = order().separators[index];
    const Front& front = cleared_front(index);
    for (std::size_t idle = separator.own; idle < front.pivots; ++idle) front.at(idle, idle) = 1;
    for (std::size_t own = 0; own < separator.own; ++own) {
        const std::uint32_t row = separator.rows[own];
        const auto& [columns, values] = rows[row];
        for (std::size_t k = 0; k < columns.size(); ++k) {
            if (order().rank[columns[k]] < order().rank[row]) continue;
            front.at(slot_of(separator, order().place_in(separator, columns[k])), own) = values[k];
        }
    }
    for (const std::size_t child : separator.children) {
        const Front& left = front_of(child);
        const std::span<const std::uint32_t> handed = order().separators[child].handed;
        for (std::size_t row = 0; row < handed.size(); ++row) {
            const double* const from = &left.at(left.pivots + row, left.pivots);
            double* const to = &front.at(slot_of(separator, handed[row]), 0);
            for (std::size_t column = 0; column <= row; ++column)
                to[lane_count * slot_of(separator, handed[column])] += from[lane_count * column];
        }
    }
}

void ScalarCholesky::solve(std::span<Vec3> vector) {
    assert(is_positive_ && vector.size() == order().rank.size());
    from_the_leaves([&](std::size_t index) { solve_forward(index, vector); });
    from_the_root([&](std::size_t index) { solve_backward(index, vector); });
}

void ScalarCholesky::solve_forward(std::size_t index, std::span<const Vec3> right) {
    const Separator& separator = order().separators[index];
    for (int axis = 0; axis < 3; ++axis) {
        double* const vector = vector_of(index, axis);
        std::fill_n(vector, front_of(index).padded_size(), 0.0);
        for (std::size_t own = 0; own < separator.own; ++own) vector[own] = right[separator.rows[own]][axis];
        for (const std::size_t child : separator.children) {
            const double* from = vector_of(child, axis) + front_of(child).pivots;
            for (const std::uint32_t place : order().separators[child].handed)
                vector[slot_of(separator, place)] += *from++;
        }
    }
    substitute_forward(front_of(index), factor_of(index), vector_of(index), Vectors::three);
}

void ScalarCholesky::solve_backward(std::size_t index, std::span<Vec3> solution) {
    const Separator& separator = order().separators[index];
    double *const x = vector_of(index, 0), *const y = vector_of(index, 1), *const z = vector_of(index, 2);
    for (std::size_t place = separator.own; place < separator.rows.size(); ++place) {
        const std::size_t slot = slot_of(separator, place);
        const Vec3& known = solution[separator.rows[place]];
        x[slot] = known.x;
        y[slot] = known.y;
        z[slot] = known.z;
    }
    substitute_backward(front_of(index), factor_of(index), x, Vectors::three);
    for (std::size_t own = 0; own < separator.own; ++own)
        solution[separator.rows[own]] = {x[own], y[own], z[own]};
}

}  // namespace sim::sparse
