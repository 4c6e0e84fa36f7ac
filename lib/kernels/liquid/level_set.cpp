#include "kernels/liquid/level_set.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace sim::liquid {
namespace {

using coupling::CutCell;

/// A cell of which solids take less is as good as clear of them.
constexpr float least_solid_share = 0.02F;
/// A cell that has less room for particles says too little about them.
constexpr float least_telling_room = 0.2F;
/// Level neighbours that differ by more from a cell's own fraction are at the edge of a puddle or a hull.
constexpr float most_level_difference = 0.25F;
/// The shares of solids above which a dry cell may be a void, and a sliver.
constexpr float least_void_share = 0.1F, least_sliver_share = 0.35F;
/// That of a cell which the surface does not cross.
constexpr float full_fraction = 0.85F;
constexpr int level_passes = 3, passes_into_solids = 2;

/// The neighbour beyond one of a cell's six faces, unless that is a side that is not periodic.
std::optional<NodeIndex> neighbor_of(const CellGrid& grid, NodeIndex cell, int side) {
    const int axis = side / 2, along = cell[axis] + (side % 2 == 0 ? -1 : 1);
    if (!grid.is_periodic(axis) && (along < 0 || along == grid.counts()[axis])) return std::nullopt;
    cell[axis] = grid.image_of_cell(axis, along);
    return cell;
}

}  // namespace

LevelSet::LevelSet(const Settings& settings, const CellGrid& grid)
    : settings_(&settings),
      sorted_(grid),
      region_(grid),
      cuts_(grid),
      filled_(grid),
      fraction_(grid),
      distance_(grid),
      is_settled_(grid),
      labels_(grid),
      is_listed_(grid.tile_count()) {}

void LevelSet::find_region(const Particles& particles, const coupling::Boundary& boundary) {
    const std::span<const TileSort::Bin> bins = sorted_.bins();
    std::vector<Bounds> extents(bins.size());
    sorted_.for_each_bin([&](const TileSort::Bin& bin) {
        Vec3f low = particles.all[bin.particles[0]].place, high = low;
        for (const std::uint32_t index : bin.particles) {
            low = min(low, particles.all[index].place);
            high = max(high, particles.all[index].place);
        }
        extents[&bin - bins.data()] = {low.as<double>(), high.as<double>()};
    });
    for (const std::uint32_t tile : region_.tiles()) is_listed_[tile] = 0;
    std::vector<std::uint32_t> tiles;
    const auto add = [&](const Bounds& extent, int margin) {
        const NodeIndex around{margin, margin, margin};
        grid().for_each_tile(extent.low.as<int>() - around, extent.high.as<int>() + around,
                             [&](std::uint32_t tile) {
                                 if (std::exchange(is_listed_[tile], 1) == 0) tiles.push_back(tile);
                             });
    };
    Bounds all;
    for (const Bounds& extent : extents) {
        add(extent, settings_->surface_tension > 0 ? reach + 1 : reach);
        all.add(extent);
    }
    // The seam under a body is wet, however far it is from a particle.
    for (const coupling::ImmersedSolid& solid : boundary.solids()) {
        if (solid.kind != coupling::ImmersedSolid::Kind::body) continue;
        const Bounds bounds = solid.collider.bounds();
        const Bounds shared =
            Bounds{grid().to_cells(bounds.low), grid().to_cells(bounds.high)}.shared_with(all);
        if (!shared.is_empty()) add(shared, 2);
    }

    std::ranges::sort(tiles);
    region_.assign(std::move(tiles));
}

void LevelSet::update(const Particles& particles, const coupling::Boundary& boundary, const Vec3& gravity) {
    gravity_ = gravity;
    region_.clear_all(filled_, fraction_, distance_, is_settled_);
    sorted_.sort(particles.size(), [&](std::size_t index) { return particles.all[index].place; });
    find_region(particles, boundary);
    cuts_.update(boundary, region_);
    sorted_.scatter([&](const TileSort::Bin& bin) { scatter_volume(grid(), particles, bin, filled_); });
    region_.fold_ghosts(filled_.data(), 1);
    begin_fraction(region_, filled_, fraction_, is_settled_);
    extend_through_solids();
    region_.fill_ghosts(fraction_);
    find_distance(region_, fraction_, distance_);
    region_.fill_ghosts(distance_);
    for (int side = 0; side < 6; ++side) {
        if (!settings_->domain.has<OpenSide>(side)) continue;
        const int outward = (side % 2 == 0 ? -1 : 1) * grid().strides()[side / 2];
        region_.for_each_face_of(side, [&](int, int inner, const NodeIndex&) {
            distance_[inner + outward] = abs(distance_[inner]);
        });
    }
}

std::optional<float> LevelSet::own_fraction(std::int32_t cell) const {
    const float room = 1 - cuts_.share()[cell];
    return room > least_telling_room ? std::optional(filled_[cell] / room) : std::nullopt;
}

std::optional<float> LevelSet::neighbors_fraction(const CutCell& cell, Neighbors which) const {
    const int upright = gravity_ == Vec3{} ? -1 : largest_axis(abs(gravity_));
    float total = 0, weights = 0;
    for (int side = 0; side < 6; ++side) {
        const std::optional<NodeIndex> neighbor = neighbor_of(grid(), cell.cell, side);
        if (!neighbor || (which == Neighbors::level && side / 2 == upright)) continue;
        const std::int32_t other = grid().index(*neighbor);
        if (is_settled_[other] == 0) continue;
        const float weight =
            which == Neighbors::any ? 1 : 1 - cuts_.closed()[side / 2][side % 2 == 0 ? cell.index : other];
        total += weight * fraction_[other];
        weights += weight;
    }
    return weights > 0 ? std::optional(total / weights) : std::nullopt;
}

bool LevelSet::settle(FunctionRef<std::optional<float>(const CutCell&)> value_of) {
    std::vector<std::optional<float>> values(pending_.size());
    parallel_for(values.size(), 2048, [&](std::size_t index) { values[index] = value_of(pending_[index]); });
    std::size_t kept = 0;
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (const std::optional<float>& value = values[index]) {
            fraction_[pending_[index].index] = *value;
            is_settled_[pending_[index].index] = 1;
        } else {
            pending_[kept++] = pending_[index];
        }
    }
    pending_.resize(kept);
    return kept < values.size();
}

/// Adds to a dry cell all that are joined to it and as near to a solid. Returns whether they touch liquid and
/// no other air.
bool LevelSet::gather_void(std::vector<CutCell>& cells) {
    bool has_air = false, has_liquid = false;
    labels_[cells[0].index] = 1;
    for (std::size_t next = 0; next < cells.size(); ++next) {
        const CutCell own = cells[next];
        for (int side = 0; side < 6; ++side) {
            const std::optional<NodeIndex> neighbor = neighbor_of(grid(), own.cell, side);
            has_air = has_air || (!neighbor && settings_->domain.has<OpenSide>(side));
            if (!neighbor) continue;
            const std::int32_t other = grid().index(*neighbor);
            if (is_listed_[grid().tile_of(*neighbor)] == 0) {
                has_air = true;
            } else if (labels_[other] == 0 &&
                       cuts_.closed()[side / 2][side % 2 == 0 ? own.index : other] < 1) {
                const bool is_liquid = fraction_[other] > 0.5F,
                           is_near = cuts_.share()[other] >= least_void_share;
                has_liquid = has_liquid || is_liquid;
                has_air = has_air || (!is_liquid && !is_near);
                if (is_liquid || !is_near) continue;
                labels_[other] = 1;
                cells.push_back({other, *neighbor});
            }
        }
    }
    return has_liquid && !has_air;
}

// Particles are slow to follow a body that rises off a floor, and few are in a wedge. No air can get in
// there, and a cell that counted as air would draw in the liquid for ever.
void LevelSet::close_voids() {
    std::vector<CutCell> cells;
    for (const CutCell& cell : cuts_.cells()) {
        if (fraction_[cell.index] > 0.5F || labels_[cell.index] != 0 ||
            cuts_.share()[cell.index] < least_void_share)
            continue;
        cells = {cell};
        if (!gather_void(cells)) continue;
        for (const CutCell& own : cells) fraction_[own.index] = 1;
    }
    region_.clear_all(labels_);
}

/// A cell that is mostly solid has too few particles to be sure that it is dry, where it opens into one that
/// is full and not below it.
void LevelSet::wet_slivers() {
    const int upright = largest_axis(abs(gravity_)),
              below = gravity_ == Vec3{} ? -1 : 2 * upright + int{gravity_[upright] > 0};
    const auto is_sliver = [&](std::int32_t cell) { return cuts_.share()[cell] > least_sliver_share; };
    parallel_for(cuts_.cells().size(), 2048, [&](std::size_t index) {
        const CutCell& cell = cuts_.cells()[index];
        if (!is_sliver(cell.index)) return;
        for (int side = 0; side < 6 && fraction_[cell.index] <= 0.5F; ++side) {
            const std::optional<NodeIndex> neighbor = neighbor_of(grid(), cell.cell, side);
            if (!neighbor || side == below) continue;
            const std::int32_t other = grid().index(*neighbor);
            if (filled_[other] > 0 && !is_sliver(other) && own_fraction(other) > full_fraction &&
                cuts_.closed()[side / 2][side % 2 == 0 ? cell.index : other] < 1)
                fraction_[cell.index] = min(1.0F, fraction_[other]);
        }
    });
}

void LevelSet::extend_through_solids() {
    if (cuts_.cells().empty()) return;
    pending_.clear();
    for (const CutCell& cell : cuts_.cells()) {
        if (cuts_.share()[cell.index] < least_solid_share) continue;
        is_settled_[cell.index] = 0;
        pending_.push_back(cell);
    }
    for (int pass = 0; pass < level_passes; ++pass) {
        settle([&](const CutCell& cell) {
            const std::optional<float> level = neighbors_fraction(cell, Neighbors::level),
                                       own = own_fraction(cell.index);
            return level && own && abs(*own - *level) > most_level_difference ? own : level;
        });
    }
    settle([&](const CutCell& cell) { return own_fraction(cell.index); });
    while (settle([&](const CutCell& cell) { return neighbors_fraction(cell, Neighbors::open); })) {
    }
    wet_slivers();
    close_voids();
    for (int pass = 0; pass < passes_into_solids; ++pass)
        settle([&](const CutCell& cell) { return neighbors_fraction(cell, Neighbors::any); });
}

/// Labels the liquid that is joined to a cell. Returns whether it is sealed, and more than that one cell.
bool LevelSet::flood(const NodeIndex& start, float label, Pocket& pocket) {
    bool is_sealed = true;
    double highest = -infinity;
    std::vector<NodeIndex> front{start};
    labels_[grid().index(start)] = label;
    while (!front.empty()) {
        const NodeIndex cell = front.back();
        front.pop_back();
        const std::int32_t index = grid().index(cell);
        if (is_sealed) pocket.cells.push_back(index);
        if (const double height = -dot(gravity_, cell.as<double>()); height > highest)
            std::tie(highest, pocket.top) = std::pair(height, index);
        for (int side = 0; side < 6; ++side) {
            const std::optional<NodeIndex> neighbor = neighbor_of(grid(), cell, side);
            const std::int32_t other =
                neighbor ? grid().index(*neighbor) : index + side % 2 * grid().strides()[side / 2];
            if (neighbor ? labels_[other] != 0 : !settings_->domain.has<OpenSide>(side)) continue;
            // A face beyond the region counts as closed.
            if (neighbor && side % 2 == 1 && distance_[other] == 0) continue;
            if (cuts_.closed()[side / 2][side % 2 == 0 ? index : other] == 1) continue;
            if (!neighbor || distance_[other] >= 0) {
                is_sealed = false;
                continue;
            }
            labels_[other] = label;
            front.push_back(*neighbor);
        }
    }
    return is_sealed && pocket.cells.size() > 1;
}

/// A body that is wholly inside a pocket shows it as much area one way as the other, and cannot make room.
void LevelSet::find_what_yields(const coupling::Boundary& boundary, std::span<Pocket> pockets,
                                std::span<const float> labels) const {
    using Kind = coupling::ImmersedSolid::Kind;
    std::map<std::pair<std::size_t, std::uint32_t>, Vec3> areas;
    for (const coupling::CutFace& face : cuts_.faces()) {
        const Kind kind = boundary.solids()[cuts_.solid_with(face.owner)].kind;
        for (int low = 0; low < 2 && kind != Kind::collider; ++low) {
            const float label = labels_[face.index - low * grid().strides()[face.axis]];
            const auto pocket =
                static_cast<std::size_t>(std::ranges::lower_bound(labels, label) - labels.begin());
            if (pocket == labels.size() || labels[pocket] != label) continue;
            if (kind == Kind::deformable) pockets[pocket].yields = true;
            areas[{pocket, face.owner}][face.axis] += (2.0 * low - 1) * face.closed;
        }
    }
    for (const auto& [key, area] : areas)
        pockets[key.first].yields = pockets[key.first].yields || length(area) > 0.5;
}

std::vector<Pocket> LevelSet::find_pockets(const coupling::Boundary& boundary) {
    const auto for_each_cell = [&](const auto& visit) {
        for (const Strip& strip : region_.cells()) {
            for (int lane = 0; lane < min(strip_length, grid().counts().x - strip.cell.x); ++lane) {
                if (!visit(strip.index + lane, strip.cell + NodeIndex{lane, 0, 0})) return false;
            }
        }
        return true;
    };
    if (cuts_.faces().empty() &&
        !for_each_cell([&](std::int32_t index, const NodeIndex&) { return distance_[index] < 0; }))
        return {};
    std::vector<Pocket> pockets;
    std::vector<float> labels;
    float label = 0;
    for_each_cell([&](std::int32_t index, const NodeIndex& cell) {
        Pocket pocket;
        if (distance_[index] >= 0 || labels_[index] != 0 || !flood(cell, ++label, pocket)) return true;
        std::ranges::sort(pocket.cells);
        pockets.push_back(std::move(pocket));
        labels.push_back(label);
        return true;
    });
    region_.wrap(labels_);
    if (!pockets.empty()) find_what_yields(boundary, pockets, labels);
    region_.clear_all(labels_);
    return pockets;
}

}  // namespace sim::liquid
