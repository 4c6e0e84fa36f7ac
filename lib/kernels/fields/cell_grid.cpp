#include "kernels/fields/cell_grid.hpp"

#include <sys/mman.h>

#include <new>

namespace sim {
namespace {

int modulo(int number, int period) { return (number % period + period) % period; }

}  // namespace

CellGrid::CellGrid(const Vec3& origin, double cell_size, const NodeIndex& counts,
                   const std::array<bool, 3>& periodic)
    : origin_(origin), cell_size_(cell_size), counts_(counts), periodic_(periodic) {
    for (int axis = 0; axis < 3; ++axis) tile_counts_[axis] = counts[axis] / tile_size[axis] + 1;
    const int row = tile_counts_.x * strip_length + 2 * ghost_layers;
    strides_ = {1, row, row * (counts.y + 2 * ghost_layers)};
}

CellGrid CellGrid::coarser() const {
    return {origin_, 2 * cell_size_, (counts_ + NodeIndex{1, 1, 1}) / 2, periodic_};
}

int CellGrid::image_of_cell(int axis, int along) const {
    const int count = counts_[axis];
    if (along >= 0 && along < count) return along;
    if (periodic_[axis]) return modulo(along, count);
    return min(modulo(along, 2 * count), modulo(-1 - along, 2 * count));
}

int CellGrid::image_of_node(int axis, int along) const {
    const int count = counts_[axis];
    if (along >= 0 && along < count) return along;
    if (periodic_[axis]) return modulo(along, count);
    return min(modulo(along, 2 * count), modulo(-along, 2 * count));
}

void CellGrid::for_each_tile(const NodeIndex& first, const NodeIndex& last,
                             FunctionRef<void(std::uint32_t)> visit) const {
    NodeIndex first_copy, last_copy;
    for (int axis = 0; axis < 3; ++axis) {
        if (!periodic_[axis]) continue;
        first_copy[axis] = last[axis] >= counts_[axis] ? -1 : 0;
        last_copy[axis] = first[axis] <= 0 ? 1 : 0;
    }
    for_each_between(first_copy, last_copy, [&](const NodeIndex& copy) {
        const NodeIndex shift = scaled(copy, counts_);
        NodeIndex low = max(first + shift, NodeIndex{}), high = min(last + shift, counts_);
        if (min(low, high) != low) return;
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] /= tile_size[axis];
            high[axis] /= tile_size[axis];
        }
        for_each_between(low, high, [&](const NodeIndex& tile) { visit(tile_of(scaled(tile, tile_size))); });
    });
}

LazyPages::LazyPages(std::size_t bytes) {
    void* pages =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    pages_ = {pages, Unmap{bytes}};
}

void LazyPages::Unmap::operator()(void* pages) const { munmap(pages, bytes); }

}  // namespace sim
