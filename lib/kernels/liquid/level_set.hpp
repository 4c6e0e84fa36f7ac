// Where the particles put the liquid: the share of each cell that they fill, and from that the distance to
// the surface. Lengths are in cells.
//
// A particle fills the eight nearest cells by trilinear weights. A level lattice of them then gives a level
// surface at its true height, where a union of balls would be bumpy. Beside a solid the share is too low, and
// scaling it up tilts the surface. So there it is taken from the neighbours across gravity, unless they
// differ so much that the liquid cannot be at rest.
#pragma once

#include "kernels/coupling/fluid/cut_cells.hpp"
#include "kernels/fields/tile_sort.hpp"
#include "kernels/liquid/solver.hpp"

namespace sim::liquid {

/// Liquid that no air touches.
struct Pocket {
    std::vector<std::int32_t> cells;  ///< rising
    std::int32_t top = 0;             ///< the highest of them
    bool yields = false;              ///< whether something that closes it can give way
};

/// Scratch.
class LevelSet {
public:
    /// The most cells along an axis that a particle may move while the fields hold.
    static constexpr int reach = 3;

    LevelSet(const Settings& settings, const CellGrid& grid);

    /// The particles must be within the grid.
    void update(const Particles& particles, const coupling::Boundary& boundary, const Vec3& gravity);

    const CellGrid& grid() const { return region_.grid(); }
    const TileSort& sorted() const { return sorted_; }
    const TileSet& region() const { return region_; }
    const coupling::CutCells& cuts() const { return cuts_; }

    /// By cell, what the particles scatter: 1 at the liquid's own density.
    const Field& filled() const { return filled_; }
    /// The same, as if the liquid went on through the solids. Its ghosts are filled.
    const Field& fraction() const { return fraction_; }
    /// Negative in the liquid, within ±1 in the region, and zero outside that. An open side has air beyond
    /// it.
    const Field& distance() const { return distance_; }

    std::vector<Pocket> find_pockets(const coupling::Boundary& boundary);

private:
    enum class Neighbors { level, open, any };

    void find_region(const Particles& particles, const coupling::Boundary& boundary);
    void extend_through_solids();
    void wet_slivers();
    void close_voids();
    bool gather_void(std::vector<coupling::CutCell>& cells);
    std::optional<float> own_fraction(std::int32_t cell) const;
    std::optional<float> neighbors_fraction(const coupling::CutCell& cell, Neighbors which) const;
    /// Gives the pending cells what `value_of` finds for them. Returns whether it found any.
    bool settle(FunctionRef<std::optional<float>(const coupling::CutCell&)> value_of);
    bool flood(const NodeIndex& start, float label, Pocket& pocket);
    void find_what_yields(const coupling::Boundary& boundary, std::span<Pocket> pockets,
                          std::span<const float> labels) const;

    const Settings* settings_;
    TileSort sorted_;
    TileSet region_;
    coupling::CutCells cuts_;
    Vec3 gravity_;
    Field filled_, fraction_, distance_;
    Field is_settled_, labels_;
    FieldOf<std::uint8_t> is_listed_;  ///< by tile: whether it is in the region
    std::vector<coupling::CutCell> pending_;
};

/// The arithmetic, in vector lanes.
void scatter_volume(const CellGrid& grid, const Particles& particles, const TileSort::Bin& bin,
                    Field& filled);
void begin_fraction(const TileSet& region, const Field& filled, Field& fraction, Field& is_settled);
void find_distance(const TileSet& region, const Field& fraction, Field& distance);

}  // namespace sim::liquid
