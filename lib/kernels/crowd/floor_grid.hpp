// The floor cut into square cells, for the continuum's fields.
#pragma once

#include <array>

#include "kernels/crowd/group.hpp"

namespace sim::crowd {

/// East, north, west and south: each is opposite to the one two further on.
inline constexpr std::array<Vec2, 4> compass{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};

/// Cells are numbered row by row, and a field's value belongs to a cell's centre.
class FloorGrid {
public:
    FloorGrid() = default;
    /// Covers the walkable area or, on the open plane, all that is on it. Throws InvalidSetting.
    FloorGrid(const Continuum& continuum, const FloorPlan& plan, std::span<const Group> groups);

    double cell_size() const { return cell_size_; }
    std::size_t cell_count() const { return discomfort_.size(); }
    Vec2 center(std::size_t cell) const {
        const std::size_t row = cell / columns_;
        return origin_ + Vec2{static_cast<double>(cell % columns_), static_cast<double>(row)} * cell_size_;
    }
    float discomfort(std::size_t cell) const { return discomfort_[cell]; }

    /// For each cell, bit d is set if the group's widest member can walk to the next in compass direction d.
    std::span<const std::uint8_t> openings(std::size_t group) const { return openings_[group]; }

    /// The cell some cells away in a compass direction. The grid's margin holds any that is near an open one.
    std::size_t beside(std::size_t cell, std::size_t direction, std::size_t cells = 1) const {
        const std::size_t apart = cells * (direction % 2 == 0 ? 1 : columns_);
        return direction < 2 ? cell + apart : cell - apart;
    }

    /// How many cells from a person its own density has ended. It is also the width of the margin.
    std::size_t spread_cells() const { return spread_cells_; }

    /// The potentials of a group's destinations are numbered from here.
    std::size_t first_potential(std::size_t group) const { return first_potentials_[group]; }
    std::size_t potential_count() const { return first_potentials_.back(); }

    /// Calls `visit(cell, centre)` for the centres within a box.
    template <class Visit>
    void for_each_cell(const Bounds& box, const Visit& visit) const {
        const auto first_from = [&](double along, int axis) {
            const double cells = std::ceil((along - origin_[axis]) / cell_size_);
            return static_cast<std::size_t>(
                clamp(cells, 0.0, static_cast<double>(axis == 0 ? columns_ : rows_)));
        };
        const std::size_t first_column = first_from(box.low.x, 0), end_column = first_from(box.high.x, 0);
        const std::size_t end_row = first_from(box.high.y, 1);
        for (std::size_t row = first_from(box.low.y, 1); row < end_row; ++row) {
            for (std::size_t column = first_column; column < end_column; ++column) {
                visit(row * columns_ + column,
                      origin_ + Vec2{static_cast<double>(column), static_cast<double>(row)} * cell_size_);
            }
        }
    }

    /// Calls `visit(cell, weight)` for the four centres around a place, with bilinear weights.
    template <class Visit>
    void interpolate(const Vec2& place, const Visit& visit) const {
        for_each_cell(bounds_around(place, cell_size_), [&](std::size_t cell, const Vec2& middle) {
            const Vec2 apart = (middle - place) / cell_size_;
            visit(cell, (1 - abs(apart.x)) * (1 - abs(apart.y)));
        });
    }

private:
    std::vector<std::uint8_t> find_openings(const FloorPlan& plan, double radius) const;

    Vec2 origin_;
    double cell_size_ = 1;
    std::size_t columns_ = 0, rows_ = 0, spread_cells_ = 0;
    std::vector<float> discomfort_;
    std::vector<std::vector<std::uint8_t>> openings_;
    std::vector<std::size_t> first_potentials_{0};
};

}  // namespace sim::crowd
