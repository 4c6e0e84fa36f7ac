#include "kernels/fields/poisson.hpp"

#include <algorithm>
#include <utility>

namespace sim {
namespace {

/// Far above what any equations take that single precision can solve at all.
constexpr int most_poisson_iterations = 300;
/// A surface that nearly passes through a cell's centre anchors that cell, but not the whole of its parent.
constexpr float strongest_fine_anchor = 4;

void clear_field(const PoissonLevel& level, Field& field) {
    for_each_strip(level.strips,
                   [&](const Strip& strip) { std::fill_n(&field[strip.index], strip_length, 0.0F); });
    for (const auto& [ghost, cell] : level.wraps) field[ghost] = 0;
}

void clear_level(PoissonLevel& level) {
    for (Field& field : level.coupling) clear_field(level, field);
    for (Field* field :
         {&level.anchor, &level.diagonal, &level.inverse, &level.right_side, &level.solution, &level.spare})
        clear_field(level, *field);
}

void find_wraps(PoissonLevel& level) {
    const CellGrid& grid = level.grid;
    level.wraps.clear();
    for (int axis = 0; axis < 3; ++axis) {
        if (!grid.is_periodic(axis)) continue;
        const int count = grid.counts()[axis], period = count * grid.strides()[axis];
        for (const Strip& strip : level.strips) {
            for (int lane = 0; lane < min(strip_length, grid.counts().x - strip.cell.x); ++lane) {
                const int along = strip.cell[axis] + (axis == 0 ? lane : 0), index = strip.index + lane;
                if (along == 0) level.wraps.push_back({index + period, index});
                if (along == count - 1) level.wraps.push_back({index - period, index});
            }
        }
    }
}

void list_parents(const PoissonLevel& fine, PoissonLevel& coarse) {
    coarse.strips.clear();
    for (const Strip& strip : fine.strips) {
        const NodeIndex cell{strip.cell.x / (2 * strip_length) * strip_length, strip.cell.y / 2,
                             strip.cell.z / 2};
        const std::int32_t index = coarse.grid.index(cell);
        if (std::exchange(coarse.is_listed[index / strip_length], 1) == 0)
            coarse.strips.push_back({index, cell});
    }
    for (const Strip& strip : coarse.strips) coarse.is_listed[strip.index / strip_length] = 0;
}

void coarsen(const PoissonLevel& fine, float strongest_anchor, PoissonLevel& coarse) {
    const NodeIndex counts = coarse.grid.counts(), strides = fine.grid.strides();
    for_each_strip(coarse.strips, [&](const Strip& strip) {
        const int first = fine.grid.index(strip.cell * 2);
        for (int lane = 0; lane < min(strip_length, counts.x - strip.cell.x); ++lane) {
            const int child = first + 2 * lane;
            float anchor = 0;
            for (int corner = 0; corner < 8; ++corner)
                anchor += min(fine.anchor[child + dot({corner & 1, corner >> 1 & 1, corner >> 2}, strides)],
                              strongest_anchor);
            coarse.anchor[strip.index + lane] = anchor / 2;
            for (int axis = 0; axis < 3; ++axis) {
                if (counts[axis] == 1) continue;
                const float* face = &fine.coupling[axis][child];
                const int one = strides[(axis + 1) % 3], other = strides[(axis + 2) % 3];
                coarse.coupling[axis][strip.index + lane] =
                    (face[0] + face[one] + face[other] + face[one + other]) / 2;
            }
        }
    });
}

/// Only a coupling's own axis is wrapped, since a coarse face sums the ghosts beside an odd count of cells.
void wrap_couplings(PoissonLevel& level) {
    for (const auto& [ghost, cell] : level.wraps) {
        for (int axis = 0; axis < 3; ++axis) {
            if (ghost - cell == level.grid.counts()[axis] * level.grid.strides()[axis])
                level.coupling[axis][ghost] = level.coupling[axis][cell];
        }
    }
}

}  // namespace

PoissonLevel::PoissonLevel(const CellGrid& own_grid)
    : grid(own_grid),
      coupling(face_fields(grid)),
      anchor(grid),
      diagonal(grid),
      inverse(grid),
      right_side(grid),
      solution(grid),
      spare(grid),
      is_listed(grid.size() / strip_length + 1) {}

Poisson::Poisson(const CellGrid& grid) : direction_(grid), product_(grid) {
    levels_.emplace_back(grid);
    while (levels_.back().grid.counts() != NodeIndex{1, 1, 1})
        levels_.emplace_back(levels_.back().grid.coarser());
}

PoissonLevel& Poisson::begin(std::vector<Strip> strips) {
    PoissonLevel& finest = levels_.front();
    for (PoissonLevel& level : levels_) clear_level(level);
    clear_field(finest, direction_);
    clear_field(finest, product_);
    finest.strips = std::move(strips);
    find_wraps(finest);
    return finest;
}

void Poisson::prepare() {
    for (std::size_t index = 0; index < levels_.size(); ++index) {
        PoissonLevel& level = levels_[index];
        if (index > 0) {
            list_parents(levels_[index - 1], level);
            find_wraps(level);
            coarsen(levels_[index - 1],
                    index == 1 ? strongest_fine_anchor : std::numeric_limits<float>::max(), level);
        }
        wrap_couplings(level);
        poisson::find_diagonal(level);
    }
}

void Poisson::cycle(std::size_t level) {
    poisson::smooth_down(levels_[level]);
    if (level + 1 < levels_.size()) {
        poisson::restrict_residual(levels_[level], levels_[level + 1]);
        cycle(level + 1);
        poisson::add_correction(levels_[level + 1], levels_[level]);
    }
    poisson::smooth_up(levels_[level]);
}

int Poisson::solve(Field& solution, double tolerance, Addition addition) {
    PoissonLevel& level = levels_.front();
    Field &residual = level.right_side, &smoothed = level.solution;
    clear_field(level, solution);
    double energy = 0, last_size = 0;
    int iteration = 0;
    for (; iteration < most_poisson_iterations; ++iteration) {
        cycle(0);
        const double size = poisson::dot(level.strips, residual, smoothed);
        if (!(size > square(tolerance) * energy)) break;
        poisson::combine(level.strips, iteration > 0 ? static_cast<float>(size / last_size) : 0, direction_,
                         1, smoothed);
        level.wrap(direction_);
        poisson::multiply(level, direction_, product_);
        addition(direction_, product_);
        const double curvature = poisson::dot(level.strips, direction_, product_);
        if (!(curvature > 0)) break;
        const auto stride = static_cast<float>(size / curvature);
        poisson::combine(level.strips, 1, solution, stride, direction_);
        poisson::combine(level.strips, 1, residual, -stride, product_);
        energy += stride * size;
        last_size = size;
    }
    level.wrap(solution);
    return iteration;
}

}  // namespace sim
