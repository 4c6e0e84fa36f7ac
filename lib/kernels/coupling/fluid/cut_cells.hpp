// The solids of a boundary on a grid: their distance at the nodes, and the share of each face that they close
// (Batty, Bertails and Bridson 2007; Ng, Min and Gibou 2009). Lengths are in cells.
//
// A solid is thickened where it is so thin that a cell could have corners on both of its sides. What that
// adds is its *skin*, which stands for fluid. Where a free body lies on another solid, each closes its own
// share of a face, and a narrow *seam* stays open between them. The pressure gets in there as it does between
// rough surfaces, or a cork would stay on the floor.
#pragma once

#include "kernels/coupling/fluid/boundary.hpp"
#include "kernels/fields/tile_set.hpp"

namespace sim::coupling {

/// A face that is partly or wholly in a solid, and not deep in it.
struct CutFace {
    std::int32_t index = 0;
    NodeIndex cell;  ///< on its high side
    int axis = 0;
    std::uint32_t owner = 0;  ///< the solid's id
    float closed = 0;         ///< the share of the face that this solid closes
    bool is_main = true;      ///< whether no other closes more
    float skin = 0;           ///< the share of the solid there
    Vec3f normal;             ///< out of the solid
};

/// A cell of which a solid takes a share, and that is not deep in it.
struct CutCell {
    std::int32_t index = 0;
    NodeIndex cell;
};

/// Scratch. It keeps what it has found for as long as the solids stay where they are, so it may also hold
/// values beyond the region that it was last asked for.
class CutCells {
public:
    /// Distances are known up to this.
    static constexpr float band = 2;

    struct Tile {
        std::vector<CutFace> faces;
        std::vector<CutCell> cells;
        bool is_near_solid = false;  ///< whether any of its nodes is within the band
        bool has_cuts = false;
        bool is_sampled = false, is_cut = false;
    };

    explicit CutCells(const CellGrid& grid);

    void update(const Boundary& boundary, const TileSet& region);

    /// Null for a tile that no solid has come near.
    const Tile* tile(std::uint32_t tile) const {
        return slots_[tile] == 0 ? nullptr : &tiles_[slots_[tile] - 1];
    }
    /// Of the region, tile after tile.
    std::span<const CutFace> faces() const { return faces_; }
    std::span<const CutCell> cells() const { return cells_; }

    const FaceFields& closed() const { return closed_; }
    /// By cell: what particles would scatter to it if they filled the solids.
    const Field& share() const { return share_; }
    /// By node: the band less the distance.
    const Field& depth() const { return depth_; }

    bool is_within_band(const NodeIndex& node) const { return depth_[grid_.index(node)] > 0; }
    /// Interpolated, at a place within the grid. The normal is the gradient, and may be short.
    SurfaceDistance distance_at(const Vec3& place) const;
    float distance_at_center(std::int32_t cell) const;
    /// The index of the nearest solid, for a place that is within the band.
    std::uint32_t solid_at(const Vec3& place) const;
    std::uint32_t solid_with(std::uint32_t id) const;

private:
    class Patch;

    void forget_what_moved(std::span<const ImmersedSolid> solids);
    void forget_around(const ImmersedSolid& solid);
    Tile& make_tile(std::uint32_t tile);
    void sample(const Boundary& boundary, std::uint32_t tile);
    void cut(std::uint32_t tile);
    void cut_face(const Patch& patch, const NodeIndex& cell, int axis, Tile& tile);
    bool share_face(const std::array<std::int32_t, 4>& nodes, CutFace& one, CutFace& other) const;

    CellGrid grid_;
    std::vector<ImmersedSolid> solids_;  ///< as they were sampled
    FieldOf<std::uint32_t> slots_;       ///< by tile: one more than its place in `tiles_`
    std::vector<Tile> tiles_;

    Field depth_, skin_, share_;
    FieldOf<std::uint32_t> owners_;
    Field next_depth_;  ///< of the second nearest solid
    FieldOf<std::uint32_t> next_owners_;
    FaceFields closed_;
    std::vector<CutFace> faces_;
    std::vector<CutCell> cells_;
};

}  // namespace sim::coupling
