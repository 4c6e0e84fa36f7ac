#include "kernels/waves/patch.hpp"

#include "kernels/geometry/mesh/topology.hpp"

namespace sim::waves {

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
            const Plate plate = Plate::of(facet, basin);
            if (plate.share != 0) plates_.emplace_back(slots_[facet.cell], plate);
        }
        for (const Paddle& paddle : hull.paddles) add_cell(paddle.own);
    }
    for (const Slab& slab : slabs) {
        add_cell(slab.cell);
        plates_.emplace_back(slots_[slab.cell], Plate{1, {slab.low, slab.low, slab.low}});
        plates_.emplace_back(slots_[slab.cell], Plate{-1, {slab.high, slab.high, slab.high}});
    }
    solid_count_ = size();
    for (const std::uint32_t cell : others) add_cell(cell);
    join_cells(basin);

    grounds_.clear();
    for (const std::uint32_t cell : cells_) grounds_.push_back(ground[cell]);
    buried_.assign(size(), 0);
    for (const auto& [slot, plate] : plates_) buried_[slot] += plate.under(grounds_[slot]).thickness;
}

std::vector<Displacement> Patch::displacements(std::span<const double> levels) const {
    std::vector<Displacement> sums(size());
    for (const auto& [slot, plate] : plates_) {
        const Displacement part = plate.under(levels[slot]);
        sums[slot].thickness += part.thickness;
        sums[slot].waterplane += part.waterplane;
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
