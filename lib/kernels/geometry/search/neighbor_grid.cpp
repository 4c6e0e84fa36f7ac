#include "kernels/geometry/search/neighbor_grid.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "kernels/parallel/parallel.hpp"

namespace sim {
namespace {

/// Points or cells for one task, some microseconds of work.
constexpr std::size_t grid_grain = 1024;
/// A sort is cut into at most this many tasks, since one thread adds up their tables of digit counts.
constexpr std::size_t most_sorting_blocks = 32;
/// The counts of one pass of the sort, and the lines that it writes to, stay in the first-level cache.
constexpr int most_digit_bits = 11;
/// Up to here, listing every cell is cheaper than sorting by three coordinates and searching the rows.
constexpr double most_cells_per_point = 16;

Vec3 in_space(const Vec3& point) { return point; }
Vec3 in_space(const Vec2& point) { return {point.x, point.y, 0}; }

template <class Point>
Bounds bounds_of_points(std::span<const Point> points) {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Bounds bounds;
        for (std::size_t id = begin; id < end; ++id) bounds.add(in_space(points[id]));
        return bounds;
    };
    return parallel_reduce(points.size(), grid_grain, Bounds{}, of_block, [](Bounds all, const Bounds& part) {
        all.add(part);
        return all;
    });
}

}  // namespace

void NeighborGrid::build(std::span<const Vec3> points, const Vec3& cell_size, const Wrap& wrap) {
    wrap_ = wrap;
    sort_points(points, cell_size);
}

void NeighborGrid::build(std::span<const Vec2> points, const Vec2& cell_size) {
    wrap_ = {};
    sort_points(points, {cell_size.x, cell_size.y, 1});
}

template <class Point>
void NeighborGrid::sort_points(std::span<const Point> points, const Vec3& cell_size) {
    const std::size_t count = points.size();
    ids_.resize(count);
    entries_.resize(count);
    spare_entries_.resize(count);
    bounds_ = bounds_of_points(points);
    cells_per_metre_ = {1 / cell_size.x, 1 / cell_size.y, 1 / cell_size.z};
    last_cell_ = count == 0 ? Cell{-1, -1, -1} : max(cell_of(bounds_.high), Cell{});
    if (count == 0) return;

    const Vec3 extent = last_cell_.as<double>() + Vec3{1, 1, 1};
    is_dense_ =
        extent.x * extent.y * extent.z <= min(most_cells_per_point * static_cast<double>(count), 0x1p31);
    if (!is_dense_) return sort_sparse(points);

    parallel_for(count, grid_grain, [&](std::size_t id) {
        entries_[id] = {static_cast<std::uint32_t>(dense_index(nearest_cell(in_space(points[id])))),
                        static_cast<std::uint32_t>(id)};
    });
    sort_entries(static_cast<std::uint32_t>(dense_index(last_cell_)));
    index_cells();
}

template <class Point>
void NeighborGrid::sort_sparse(std::span<const Point> points) {
    const auto cell_of_id = [&](std::uint32_t id) { return max(cell_of(in_space(points[id])), Cell{}); };
    parallel_for(points.size(), grid_grain,
                 [&](std::size_t id) { entries_[id].id = static_cast<std::uint32_t>(id); });
    for (int axis = 0; axis < 3; ++axis) {
        for (int shift = 0; shift < 64 && (last_cell_[axis] >> shift) > 0; shift += 32) {
            parallel_for(points.size(), grid_grain, [&](std::size_t slot) {
                entries_[slot].key = static_cast<std::uint32_t>(cell_of_id(entries_[slot].id)[axis] >> shift);
            });
            sort_entries(
                static_cast<std::uint32_t>(min<std::int64_t>(last_cell_[axis] >> shift, UINT32_MAX)));
        }
    }
    slot_cells_.resize(points.size());
    parallel_for(points.size(), grid_grain, [&](std::size_t slot) {
        ids_[slot] = entries_[slot].id;
        slot_cells_[slot] = cell_of_id(ids_[slot]);
    });
    index_rows();
}

/// A radix sort from the lowest digit up, which keeps the order of equal keys.
void NeighborGrid::sort_entries(std::uint32_t largest_key) {
    const std::size_t count = entries_.size(), grain = max(grid_grain, count / most_sorting_blocks + 1);
    const std::size_t blocks = (count + grain - 1) / grain;
    const int key_bits = static_cast<int>(std::bit_width(largest_key));
    const int widest_digit = min(most_digit_bits, static_cast<int>(std::bit_width(count)) + 2);
    const int passes = (key_bits + widest_digit - 1) / widest_digit;
    for (int pass = 0; pass < passes; ++pass) {
        const int digit_bits = (key_bits + passes - 1) / passes;
        const std::size_t digits = std::size_t{1} << digit_bits;
        const auto digit_of = [shift = pass * digit_bits, digits](const Entry& entry) {
            return (entry.key >> shift) & (digits - 1);
        };
        digit_counts_.assign(blocks * digits, 0);
        parallel_blocks(count, grain, [&, digit_of](std::size_t begin, std::size_t end) {
            std::uint32_t* counts = &digit_counts_[begin / grain * digits];
            for (std::size_t slot = begin; slot < end; ++slot) ++counts[digit_of(entries_[slot])];
        });
        std::uint32_t total = 0;
        for (std::size_t digit = 0; digit < digits; ++digit) {
            for (std::size_t block = 0; block < blocks; ++block) {
                total += std::exchange(digit_counts_[block * digits + digit], total);
            }
        }
        parallel_blocks(count, grain, [&, digit_of](std::size_t begin, std::size_t end) {
            std::uint32_t* next = &digit_counts_[begin / grain * digits];
            // Two short loops take two thirds of the time of one that does both.
            const std::span<const Entry> from = entries_;
            const std::span<std::uint32_t> places = ids_;  // until they are filled in
            const std::span<Entry> to = spare_entries_;
            for (std::size_t slot = begin; slot < end; ++slot) places[slot] = next[digit_of(from[slot])]++;
            for (std::size_t slot = begin; slot < end; ++slot) to[places[slot]] = from[slot];
        });
        entries_.swap(spare_entries_);
    }
}

void NeighborGrid::index_cells() {
    cell_starts_.resize(dense_index(last_cell_) + 2);
    parallel_blocks(cell_starts_.size(), 4 * grid_grain, [&](std::size_t begin, std::size_t end) {
        const auto first_slot = static_cast<std::uint32_t>(
            std::ranges::lower_bound(entries_, begin, {}, &Entry::key) - entries_.begin());
        const std::span<std::uint32_t> starts = std::span(cell_starts_).subspan(begin, end - begin);
        std::ranges::fill(starts, 0);
        for (std::size_t slot = first_slot; slot < entries_.size() && entries_[slot].key < end; ++slot) {
            ++cell_starts_[entries_[slot].key];
            ids_[slot] = entries_[slot].id;
        }
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), first_slot);
    });
}

void NeighborGrid::index_rows() {
    const auto count = static_cast<std::uint32_t>(slot_cells_.size());
    rows_.assign(std::bit_ceil(2 * std::size_t{count}), {});
    for (std::uint32_t begin = 0, end = 0; begin < count; begin = end) {
        const Cell& first = slot_cells_[begin];
        while (end < count && slot_cells_[end].y == first.y && slot_cells_[end].z == first.z) ++end;
        rows_[place_of_row(first.y, first.z)] = {begin, end};
    }
}

/// Where the row is in the hash table, or else the empty place that it would take.
std::size_t NeighborGrid::place_of_row(std::int64_t y, std::int64_t z) const {
    std::uint64_t hash = static_cast<std::uint64_t>(y) * 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(z);
    hash = (hash ^ (hash >> 32)) * 0xbf58476d1ce4e5b9;
    for (std::size_t place = hash >> 32;; ++place) {
        place &= rows_.size() - 1;
        const Run& row = rows_[place];
        if (row.end == 0 || (slot_cells_[row.begin].y == y && slot_cells_[row.begin].z == z)) return place;
    }
}

NeighborGrid::Run NeighborGrid::sparse_run(std::int64_t first_x, std::int64_t last_x, std::int64_t y,
                                           std::int64_t z) const {
    const Run& row = rows_[place_of_row(y, z)];
    const Cell* cells = slot_cells_.data();
    const Cell* begin = std::ranges::lower_bound(cells + row.begin, cells + row.end, first_x, {}, &Cell::x);
    const Cell* end = std::ranges::upper_bound(begin, cells + row.end, last_x, {}, &Cell::x);
    return {static_cast<std::uint32_t>(begin - cells), static_cast<std::uint32_t>(end - cells)};
}

void GrowingGrid::add(const Vec3& point) {
    // Fewer points are tested faster one by one. A larger ratio means fewer grids to search and more to
    // build.
    constexpr std::size_t batch = 32, size_ratio = 4;
    points_.push_back(point);
    if (points_.size() % batch != 0) return;
    std::size_t count = batch;
    for (; !grids_.empty() && grids_.back().ids().size() < size_ratio * count; grids_.pop_back())
        count += grids_.back().ids().size();
    grids_.emplace_back().build(points().last(count), Vec3{2, 2, 2} * reach_);
}

}  // namespace sim
