#include "kernels/fields/tile_set.hpp"

#include <algorithm>

namespace sim {

std::array<NodeIndex, 2> TileSet::span_of(std::uint32_t tile) const {
    NodeIndex first = grid_.first_of(tile);
    for (int axis = 0; axis < 3; ++axis) first[axis] -= first[axis] == 0 ? 1 : 0;
    return {first, grid_.last_of(tile)};
}

void TileSet::add_side_rows(std::uint32_t tile) {
    const auto [first, last] = span_of(tile);
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        if (side % 2 == 0 ? first[axis] >= 0 : last[axis] < grid_.counts()[axis]) continue;
        NodeIndex from = first, to = last;
        from[axis] = to[axis] = 0;
        const int length = to.x - from.x + 1;
        to.x = from.x;
        for_each_between(from, to, [&](const NodeIndex& cell) {
            sides_[side].push_back({grid_.index(cell), length, cell});
        });
    }
}

void TileSet::assign(std::vector<std::uint32_t> tiles) {
    assert(std::ranges::is_sorted(tiles));
    if (tiles == tiles_) return;
    tiles_ = std::move(tiles);
    cells_.clear();
    nodes_.clear();
    for (std::vector<Row>& rows : sides_) rows.clear();
    // Row after row, so that loops read memory in its order.
    for (std::size_t begin = 0, end = 0; begin < tiles_.size(); begin = end) {
        const std::uint32_t row = tiles_[begin] / grid_.tile_counts().x;
        while (end < tiles_.size() && tiles_[end] / grid_.tile_counts().x == row) ++end;
        NodeIndex first = grid_.first_of(tiles_[begin]), last = grid_.last_of(tiles_[begin]);
        first.x = last.x = 0;
        for_each_between(first, last, [&](NodeIndex cell) {
            for (std::size_t next = begin; next < end; ++next) {
                cell.x = static_cast<int>(tiles_[next] - row * grid_.tile_counts().x) * tile_size.x;
                nodes_.push_back({grid_.index(cell), cell});
                if (grid_.contains(cell)) cells_.push_back(nodes_.back());
            }
        });
    }
    for (const std::uint32_t tile : tiles_) add_side_rows(tile);
}

void TileSet::fill_side(Field& field, int side) const {
    const int axis = side / 2, ghost = side % 2 == 0 ? -1 : grid_.counts()[axis];
    float* const to = field.data() + std::ptrdiff_t{ghost} * grid_.strides()[axis];
    const float* const from =
        field.data() + std::ptrdiff_t{grid_.image_of_cell(axis, ghost)} * grid_.strides()[axis];
    for_each_row_of(side, [&](int index, int length) {
        for (int at = index; at < index + length; ++at) to[at] = from[at];
    });
}

void TileSet::fill_ghosts(Field& field, int across) const {
    for (int side = 0; side < 6; ++side) {
        if (side / 2 != across || grid_.is_periodic(across)) fill_side(field, side);
    }
}

void TileSet::wrap(Field& field) const {
    for (int side = 0; side < 6; ++side) {
        if (grid_.is_periodic(side / 2)) fill_side(field, side);
    }
}

void TileSet::fold_ghosts(float* values, int width, int across) const {
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2, ghost = side % 2 == 0 ? -1 : grid_.counts()[axis];
        if (axis == across && !grid_.is_periodic(axis)) continue;
        const std::ptrdiff_t stride = std::ptrdiff_t{grid_.strides()[axis]} * width;
        float *const from = values + ghost * stride, *const to =
                                                         values + grid_.image_of_cell(axis, ghost) * stride;
        for_each_row_of(side, [&](std::ptrdiff_t index, int length) {
            for (std::ptrdiff_t at = index * width; at < (index + length) * width; ++at) {
                to[at] += from[at];
                from[at] = 0;
            }
        });
    }
}

void TileSet::clear(std::span<float* const> fields, int width) const {
    parallel_blocks(nodes_.size(), strip_grain, [&](std::size_t begin, std::size_t end) {
        for (float* const field : fields) {
            for (std::size_t strip = begin; strip < end; ++strip) {
                for (int part = 0; part < width; ++part)
                    std::fill_n(field + std::ptrdiff_t{nodes_[strip].index} * width +
                                    std::ptrdiff_t{part} * strip_length,
                                strip_length, 0.0F);
            }
        }
    });
    for (int axis = 0; axis < 3; ++axis) {
        for_each_row_of(2 * axis, [&](std::ptrdiff_t index, std::ptrdiff_t length) {
            for (float* const field : fields)
                std::fill_n(field + (index - grid_.strides()[axis]) * width, length * width, 0.0F);
        });
    }
}

}  // namespace sim
