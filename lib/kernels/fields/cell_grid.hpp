// A box of cubic cells, and how its fields lie in memory.
//
// A field is addressed as if it were dense, so that a neighbour is a fixed stride away. Its memory is taken
// page by page as it is first written (after Setaluri, Aanjaneya, Bauer and Sifakis 2014), and loops go over
// lists of strips or tiles. So a grid costs only where something is in it.
//
// Cell (x, y, z) shares its index with the node at its low corner and with its three low faces. Two layers of
// *ghosts* lie around the cells; the first beyond each high side holds that side's faces and nodes.
#pragma once

#include <array>
#include <cassert>
#include <cstdlib>
#include <memory>
#include <span>

#include "kernels/fields/dense_grid.hpp"
#include "kernels/geometry/search/bounds.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim {

/// The cells along x that vector code takes at once.
struct Strip {
    std::int32_t index = 0;  ///< of the first
    NodeIndex cell;          ///< likewise
};

inline constexpr int strip_length = lane_count;
/// Strips that one thread takes at a time.
inline constexpr std::size_t strip_grain = 512;

/// Tiles hold every cell, face and node but the ghosts' others.
inline constexpr NodeIndex tile_size{strip_length, 4, 4};

class CellGrid {
public:
    static constexpr int ghost_layers = 2;

    CellGrid() = default;
    CellGrid(const Vec3& origin, double cell_size, const NodeIndex& counts,
             const std::array<bool, 3>& periodic);

    double cell_size() const { return cell_size_; }
    const NodeIndex& counts() const { return counts_; }
    bool is_periodic(int axis) const { return periodic_[axis]; }
    bool has_periods() const { return periodic_[0] || periodic_[1] || periodic_[2]; }
    Bounds bounds() const { return {origin_, to_world(counts_.as<double>())}; }
    /// With half as many cells, rounded up.
    CellGrid coarser() const;

    Vec3 to_world(const Vec3& in_cells) const { return origin_ + in_cells * cell_size_; }
    Vec3 to_cells(const Vec3& place) const { return (place - origin_) / cell_size_; }

    /// Of a field, with its ghosts.
    std::size_t size() const { return std::size_t(strides_.z) * (counts_.z + 2 * ghost_layers + 1); }
    const NodeIndex& strides() const { return strides_; }
    std::int32_t index(const NodeIndex& cell) const {
        return dot(cell + NodeIndex{ghost_layers, ghost_layers, ghost_layers}, strides_);
    }
    bool contains(const NodeIndex& cell) const {
        return min(max(cell, NodeIndex{}), counts_ - NodeIndex{1, 1, 1}) == cell;
    }

    /// The cell or the node that one beyond the sides stands for: its periodic or else its mirror image.
    int image_of_cell(int axis, int along) const;
    int image_of_node(int axis, int along) const;

    const NodeIndex& tile_counts() const { return tile_counts_; }
    std::size_t tile_count() const { return std::size_t(tile_counts_.x) * tile_counts_.y * tile_counts_.z; }
    std::uint32_t tile_of(const NodeIndex& cell) const {
        return (cell.z / tile_size.z * tile_counts_.y + cell.y / tile_size.y) * tile_counts_.x +
               cell.x / tile_size.x;
    }
    NodeIndex first_of(std::uint32_t tile) const {
        const int number = static_cast<int>(tile), row = number / tile_counts_.x;
        return scaled({number % tile_counts_.x, row % tile_counts_.y, row / tile_counts_.y}, tile_size);
    }
    /// The last of a tile's nodes.
    NodeIndex last_of(std::uint32_t tile) const {
        return min(first_of(tile) + tile_size - NodeIndex{1, 1, 1}, counts_);
    }

    /// Visits the tiles of the nodes from `first` to `last`, which may reach over the sides, some twice.
    void for_each_tile(const NodeIndex& first, const NodeIndex& last,
                       FunctionRef<void(std::uint32_t)> visit) const;

private:
    Vec3 origin_;
    double cell_size_ = 1;
    NodeIndex counts_, strides_, tile_counts_;
    std::array<bool, 3> periodic_{};
};

/// Both ends are included.
template <class Visit>
void for_each_between(const NodeIndex& first, const NodeIndex& last, const Visit& visit) {
    for (NodeIndex at = first; at.z <= last.z; ++at.z) {
        for (at.y = first.y; at.y <= last.y; ++at.y) {
            for (at.x = first.x; at.x <= last.x; ++at.x) visit(at);
        }
    }
}

inline NodeIndex unit_step(int axis) { return {int{axis == 0}, int{axis == 1}, int{axis == 2}}; }

/// In cells, of the face that is on a cell's low side.
inline Vec3 face_center(const NodeIndex& cell, int axis) {
    return cell.as<double>() + (Vec3{1, 1, 1} - unit_step(axis).as<double>()) / 2.0;
}

/// Zeroed pages that take memory only once they are written.
class LazyPages {
public:
    LazyPages() = default;
    explicit LazyPages(std::size_t bytes);
    void* data() const { return pages_.get(); }

private:
    struct Unmap {
        std::size_t bytes;
        void operator()(void* pages) const;
    };
    std::unique_ptr<void, Unmap> pages_;
};

/// A value for each cell, face or node. It starts as zero.
template <class Value>
class FieldOf {
public:
    FieldOf() = default;
    explicit FieldOf(const CellGrid& grid) : FieldOf(grid.size()) {}
    explicit FieldOf(std::size_t count) : pages_(count * sizeof(Value)) {}

    Value* data() { return static_cast<Value*>(pages_.data()); }
    const Value* data() const { return static_cast<const Value*>(pages_.data()); }
    Value& operator[](std::ptrdiff_t index) { return data()[index]; }
    const Value& operator[](std::ptrdiff_t index) const { return data()[index]; }

private:
    LazyPages pages_;
};

using Field = FieldOf<float>;
/// One on the faces across each axis.
using FaceFields = std::array<Field, 3>;

inline FaceFields face_fields(const CellGrid& grid) { return {Field(grid), Field(grid), Field(grid)}; }

template <class Body>
void for_each_strip(std::span<const Strip> strips, const Body& body) {
    parallel_for(strips.size(), strip_grain, [&](std::size_t strip) { body(strips[strip]); });
}

}  // namespace sim
