#include "kernels/waves/patch.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/topology.hpp"

namespace sim::waves {

// The mean over a triangle of (level − height), where that is positive, is a cubic spline.
Displacement Patch::Plate::under(double level) const {
    const auto [low, middle, high] = heights;
    if (level <= low) return {};
    const double whole = level - (low + middle + high) / 3;
    if (level >= high) return {share * whole, share};
    if (level <= middle) {
        const double wet = square(level - low) / ((middle - low) * (high - low));
        return {share * wet * (level - low) / 3, share * wet};
    }
    const double dry = square(high - level) / ((high - middle) * (high - low));
    return {share * (whole + dry * (high - level) / 3), share * (1 - dry)};
}

void Patch::add_cell(std::size_t cell) {
    if (slots_[cell] != no_index) return;
    slots_[cell] = static_cast<std::uint32_t>(cells_.size());
    cells_.push_back(static_cast<std::uint32_t>(cell));
}

void Patch::join_cells(const Basin& basin) {
    for (std::size_t slot = 0, inner = size(); slot < inner; ++slot) {
        for (int side = 0; side < 4; ++side) {
            if (const auto other = basin.beside(basin.place(cells_[slot]), side / 2, side % 2 * 2 - 1))
                add_cell(basin.index(*other));
        }
    }
    faces_.clear();
    faces_after_.assign(size(), {no_index, no_index});
    for (std::uint32_t slot = 0; slot < size(); ++slot) {
        const Place place = basin.place(cells_[slot]);
        for (int axis = 0; axis < 2; ++axis) {
            const std::optional<Place> next = basin.beside(place, axis, 1);
            if (!next || *next == place || slots_[basin.index(*next)] == no_index) continue;
            faces_after_[slot][axis] = static_cast<std::uint32_t>(faces_.size());
            const double drop = (*next)[axis] == 0 ? basin.slope[axis] * basin.extent()[axis] : 0;
            faces_.push_back({slot, slots_[basin.index(*next)], axis, drop});
        }
    }
}

void Patch::gather(const Basin& basin, std::span<const double> ground, std::span<const Hull> hulls,
                   std::span<const Slab> slabs, std::span<const std::uint32_t> others) {
    slots_.resize(basin.size(), no_index);
    for (const std::uint32_t cell : cells_) slots_[cell] = no_index;
    cells_.clear();
    plates_.clear();
    for (const Hull& hull : hulls) {
        for (const Facet& facet : hull.facets) {
            add_cell(facet.cell);
            const double share = -area_vector(facet.corners).y / basin.cell_area();
            if (facet.is_sheet || share == 0) continue;
            const auto& [a, b, c] = facet.corners;
            plates_.push_back({slots_[facet.cell], share, {basin.height(a), basin.height(b), basin.height(c)}});
            std::ranges::sort(plates_.back().heights);
        }
        for (const Paddle& paddle : hull.paddles) add_cell(paddle.own);
    }
    for (const Slab& slab : slabs) {
        add_cell(slab.cell);
        plates_.push_back({slots_[slab.cell], 1, {slab.low, slab.low, slab.low}});
        plates_.push_back({slots_[slab.cell], -1, {slab.high, slab.high, slab.high}});
    }
    solid_count_ = size();
    for (const std::uint32_t cell : others) add_cell(cell);
    join_cells(basin);

    grounds_.clear();
    for (const std::uint32_t cell : cells_) grounds_.push_back(ground[cell]);
    buried_.assign(size(), 0);
    for (const Plate& plate : plates_) buried_[plate.slot] += plate.under(grounds_[plate.slot]).thickness;
}

std::vector<Displacement> Patch::displacements(std::span<const double> levels) const {
    std::vector<Displacement> sums(size());
    for (const Plate& plate : plates_) {
        const Displacement part = plate.under(levels[plate.slot]);
        sums[plate.slot].thickness += part.thickness;
        sums[plate.slot].waterplane += part.waterplane;
    }
    // Solids that overlap cannot take more room than there is.
    for (std::size_t slot = 0; slot < size(); ++slot) {
        const double room = max(levels[slot] - grounds_[slot], 0.0);
        sums[slot] = {(1 - porosity) * clamp(sums[slot].thickness - buried_[slot], 0.0, room),
                      (1 - porosity) * clamp(sums[slot].waterplane, 0.0, 1.0)};
    }
    return sums;
}

}  // namespace sim::waves
