// The part of a grid that is in use, and the ghosts that lie beside it.
#pragma once

#include <vector>

#include "kernels/fields/cell_grid.hpp"

namespace sim {

/// Fields that are written only within it, and cleared before it changes, are zero everywhere else.
class TileSet {
public:
    /// A row along x in the lowest layer across a side's axis, be that the low side or the high one.
    struct Row {
        std::int32_t index = 0, length = 0;
        NodeIndex cell;
    };

    explicit TileSet(const CellGrid& grid) : grid_(grid) {}

    /// They must be rising, and wrap round the periodic sides.
    void assign(std::vector<std::uint32_t> tiles);

    const CellGrid& grid() const { return grid_; }
    std::span<const std::uint32_t> tiles() const { return tiles_; }
    /// The strips that hold a cell.
    std::span<const Strip> cells() const { return cells_; }
    /// Those, and the ones that hold only the high sides' faces and nodes.
    std::span<const Strip> nodes() const { return nodes_; }

    /// Visits each face of a side as `visit(face, inner cell's index, inner cell)`.
    template <class Visit>
    void for_each_face_of(int side, const Visit& visit) const {
        const int axis = side / 2, last = side % 2 * (grid_.counts()[axis] - 1),
                  stride = grid_.strides()[axis];
        for (const Row& row : sides_[side]) {
            NodeIndex cell = row.cell + unit_step(axis) * last;
            for (int inner = row.index + last * stride, end = inner + row.length; inner < end;
                 ++inner, ++cell.x) {
                if (grid_.contains(cell)) visit(inner + side % 2 * stride, inner, cell);
            }
        }
    }

    /// Visits the rows of a side, with the ghosts at their ends, as `visit(index, length)`.
    template <class Visit>
    void for_each_row_of(int side, const Visit& visit) const {
        parallel_for(sides_[side].size(), 4 * strip_grain,
                     [&](std::size_t row) { visit(sides_[side][row].index, sides_[side][row].length); });
    }

    /// Gives the first layer of ghosts the values of their images. `across` is the axis of a field on faces,
    /// which has no mirror images along that.
    void fill_ghosts(Field& field, int across = -1) const;
    /// The same at the periodic sides alone.
    void wrap(Field& field) const;
    /// Adds what that layer holds to its images. Each element of `values` has `width` floats.
    void fold_ghosts(float* values, int width, int across = -1) const;

    /// Ghosts included.
    void clear(std::span<float* const> fields, int width = 1) const;
    template <class... Fields>
    void clear_all(Fields&... fields) const {
        std::vector<float*> all;
        (list(fields, all), ...);
        clear(all);
    }

private:
    static void list(Field& field, std::vector<float*>& all) { all.push_back(field.data()); }
    static void list(FaceFields& fields, std::vector<float*>& all) {
        for (Field& field : fields) list(field, all);
    }

    /// The first and the last of a tile's cells, with the ghosts beside it.
    std::array<NodeIndex, 2> span_of(std::uint32_t tile) const;
    void add_side_rows(std::uint32_t tile);
    void fill_side(Field& field, int side) const;

    CellGrid grid_;
    std::vector<std::uint32_t> tiles_;
    std::vector<Strip> cells_, nodes_;
    std::array<std::vector<Row>, 6> sides_;
};

}  // namespace sim
