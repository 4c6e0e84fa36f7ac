// Points sorted by the cell of a uniform grid, for finding those that are near each other.
//
// The order is by z, then y, then x, then id, so the cells of a row along x are one run of *slots*. Copy what
// you need of each point into that order (see ids()), and a run can be read with vector loads. Time and
// memory follow the number of points, however much empty space lies between them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/geometry/search/bounds.hpp"

namespace sim {

/// A space that repeats: along each axis whose period is not zero, it is [low, low + period).
struct Wrap {
    Vec3 low;
    Vec3 period;
};

/// The copy of a position that lies inside the wrap.
inline Vec3 wrapped(Vec3 position, const Wrap& wrap) {
    for (int axis = 0; axis < 3; ++axis) {
        const double low = wrap.low[axis], period = wrap.period[axis], high = low + period;
        double& along = position[axis];
        if (period == 0 || (along >= low && along < high)) continue;
        along -= period * floor((along - low) / period);
        if (along < low || along >= high) along = low;  // by rounding alone
    }
    return position;
}

/// Scratch: what it holds depends on the last build alone. Threads may query it at once.
class NeighborGrid {
public:
    using Cell = Vector3<std::int64_t>;

    /// The slots from `begin` up to but not including `end`.
    struct Run {
        std::uint32_t begin = 0, end = 0;
    };

    /// A point's id is its index. Cells that are short along x cost nothing extra in a query and fit it more
    /// tightly. With a wrap, the points must lie inside it.
    void build(std::span<const Vec3> points, const Vec3& cell_size, const Wrap& wrap = {});
    /// Sorts points in a plane; their z, and that of their cells, is 0.
    void build(std::span<const Vec2> points, const Vec2& cell_size);

    /// The id of the point in each slot.
    std::span<const std::uint32_t> ids() const { return ids_; }
    /// The bounds of the points, whose low corner is that of cell (0, 0, 0).
    const Bounds& bounds() const { return bounds_; }
    /// No point lies in a cell beyond this one along any axis.
    const Cell& last_cell() const { return last_cell_; }

    /// Negative, or beyond last_cell(), for a place outside the bounds.
    Cell cell_of(const Vec3& place) const {
        const Vec3 cells = scaled(place - bounds_.low, cells_per_metre_);
        return {whole_cells(cells.x), whole_cells(cells.y), whole_cells(cells.z)};
    }

    /// The points in the cells from `first_x` to `last_x` of one row. Any cells may be asked for.
    Run run(std::int64_t first_x, std::int64_t last_x, std::int64_t y, std::int64_t z = 0) const {
        first_x = max<std::int64_t>(first_x, 0);
        last_x = min(last_x, last_cell_.x);
        if (first_x > last_x || y < 0 || y > last_cell_.y || z < 0 || z > last_cell_.z) return {};
        return run_within(first_x, last_x, y, z);
    }

    /// Calls `visit(run)` for runs that together hold every point in the box, and some near it. It costs time
    /// for each row of cells that the box crosses.
    template <class Visit>
    SIM_INLINE void for_each_run(const Bounds& box, const Visit& visit) const {
        if (!box.overlaps(bounds_)) return;
        const Cell first = nearest_cell(box.low), last = nearest_cell(box.high);
        for (std::int64_t z = first.z; z <= last.z; ++z) {
            for (std::int64_t y = first.y; y <= last.y; ++y) visit(run_within(first.x, last.x, y, z));
        }
    }

    /// Calls `visit(shift)` for each copy of the points, at position + shift, that the box reaches where
    /// space repeats. The box may reach at most one period beyond the wrap.
    template <class Visit>
    SIM_INLINE void for_each_copy(const Bounds& box, const Visit& visit) const {
        const Cell first = first_copy(box), last = last_copy(box);
        for (Cell copy = first; copy.z <= last.z; ++copy.z) {
            for (copy.y = first.y; copy.y <= last.y; ++copy.y) {
                for (copy.x = first.x; copy.x <= last.x; ++copy.x)
                    visit(scaled(copy.as<double>(), wrap_.period));
            }
        }
    }

private:
    /// A point on its way through the sort.
    struct Entry {
        std::uint32_t key, id;
    };

    /// Rounds down. Cells too far out to be counted are merged, which keeps their order.
    static std::int64_t whole_cells(double cells) {
        constexpr double farthest = 0x1p60;
        const double limited = clamp(cells, -farthest, farthest);
        const auto truncated = static_cast<std::int64_t>(limited);
        return truncated - (limited < static_cast<double>(truncated) ? 1 : 0);
    }

    std::size_t dense_index(const Cell& cell) const {
        return static_cast<std::size_t>((cell.z * (last_cell_.y + 1) + cell.y) * (last_cell_.x + 1) + cell.x);
    }

    /// The one within the bounds, also for a place that is not a number.
    SIM_INLINE Cell nearest_cell(const Vec3& place) const {
        return clamp(scaled(place - bounds_.low, cells_per_metre_), Vec3{}, last_cell_.as<double>())
            .as<std::int64_t>();
    }

    SIM_INLINE Run run_within(std::int64_t first_x, std::int64_t last_x, std::int64_t y,
                              std::int64_t z) const {
        if (!is_dense_) return sparse_run(first_x, last_x, y, z);
        const std::uint32_t* row = &cell_starts_[dense_index({0, y, z})];
        return {row[first_x], row[last_x + 1]};
    }

    Cell first_copy(const Bounds& box) const {
        const auto along = [&](int axis) {
            return wrap_.period[axis] > 0 && box.low[axis] < wrap_.low[axis];
        };
        return -Cell{along(0), along(1), along(2)};
    }
    Cell last_copy(const Bounds& box) const {
        const Vec3 high = wrap_.low + wrap_.period;
        const auto along = [&](int axis) { return wrap_.period[axis] > 0 && box.high[axis] >= high[axis]; };
        return {along(0), along(1), along(2)};
    }

    template <class Point>
    void sort_points(std::span<const Point> points, const Vec3& cell_size);
    template <class Point>
    void sort_sparse(std::span<const Point> points);
    void sort_entries(std::uint32_t largest_key);
    void index_cells();
    void index_rows();
    std::size_t place_of_row(std::int64_t y, std::int64_t z) const;
    Run sparse_run(std::int64_t first_x, std::int64_t last_x, std::int64_t y, std::int64_t z) const;

    Wrap wrap_;
    Bounds bounds_;
    Vec3 cells_per_metre_;
    Cell last_cell_{-1, -1, -1};
    std::vector<std::uint32_t> ids_;

    bool is_dense_ = true;                    ///< the bounds hold few enough cells to list them all
    std::vector<std::uint32_t> cell_starts_;  ///< if dense: the first slot of every cell, then the end
    std::vector<Cell> slot_cells_;            ///< if not: the cell of each slot,
    std::vector<Run> rows_;                   ///< and a hash table of the rows that hold a point

    std::vector<Entry> entries_, spare_entries_;
    std::vector<std::uint32_t> digit_counts_;
};

/// Points that are added one at a time between the searches, as when things are placed where there is room.
/// They are kept in a few grids of falling size, which are merged as they fill (Bentley and Saxe 1980).
class GrowingGrid {
public:
    /// A search looks up to `reach` along every axis.
    explicit GrowingGrid(double reach) : reach_(reach) {}

    std::span<const Vec3> points() const { return points_; }
    /// A point's id is the number of those before it.
    void add(const Vec3& point);

    /// Whether `test(id)` is true of any point. It is asked of all within reach of `place`, and of some
    /// others.
    template <class Test>
    bool any_near(const Vec3& place, const Test& test) const {
        bool is_found = false;
        const Bounds box = Bounds{place, place}.grown(reach_);
        std::size_t first = 0;
        for (const NeighborGrid& grid : grids_) {
            grid.for_each_run(box, [&](NeighborGrid::Run run) {
                for (std::uint32_t slot = run.begin; slot < run.end && !is_found; ++slot)
                    is_found = test(first + grid.ids()[slot]);
            });
            if (is_found) return true;
            first += grid.ids().size();
        }
        for (std::size_t id = first; id < points_.size() && !is_found; ++id) is_found = test(id);
        return is_found;
    }

private:
    double reach_;
    std::vector<Vec3> points_;
    std::vector<NeighborGrid> grids_;  ///< each holds the points that follow those of the one before
};

}  // namespace sim
