// The cells in and around solids, numbered from zero, with the room that the solids take in each.
#pragma once

#include "kernels/waves/hull.hpp"

namespace sim::waves {

/// The share of a solid's room that water may take as well. It keeps a film under a grounded hull, through
/// which the pressure gets there at the speed of a wave, and it gives every depth one level.
inline constexpr double porosity = 1e-3;

/// Between two cells of a patch.
struct PatchFace {
    std::uint32_t before = 0, after = 0;
    int axis = 0;
    double drop = 0;  ///< m by which heights fall across a periodic side
};

class Patch {
public:
    /// Takes the cells of the hulls, the slabs and `others`, and those beside them.
    void gather(const Basin& basin, std::span<const double> ground, std::span<const Hull> hulls,
                std::span<const Slab> slabs, std::span<const std::uint32_t> others);

    std::size_t size() const { return cells_.size(); }
    std::span<const std::uint32_t> cells() const { return cells_; }
    std::span<const PatchFace> faces() const { return faces_; }
    std::uint32_t slot_of(std::size_t cell) const { return slots_[cell]; }
    bool has_solid(std::size_t slot) const { return slot < solid_count_; }
    /// That from a cell to the next along an axis, which must both be in the patch.
    std::uint32_t face_after(std::uint32_t slot, int axis) const { return faces_after_[slot][axis]; }

    /// By slot.
    std::vector<Displacement> displacements(std::span<const double> levels) const;

private:
    void add_cell(std::size_t cell);
    void join_cells(const Basin& basin);

    std::vector<std::uint32_t> cells_;
    std::size_t solid_count_ = 0;       ///< the cells with solids come first
    std::vector<std::uint32_t> slots_;  ///< by cell of the basin
    std::vector<PatchFace> faces_;
    std::vector<std::array<std::uint32_t, 2>> faces_after_;
    std::vector<std::pair<std::uint32_t, Plate>> plates_;  ///< with their slots
    std::vector<double> grounds_, buried_;  ///< by slot; the second is the thickness under the ground
};

}  // namespace sim::waves
