#include "kernels/waves/hull_cutter.hpp"

#include <algorithm>

#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/math/functions.hpp"

namespace sim::waves {
namespace {

using SolidKind = coupling::ImmersedSolid::Kind;

/// Under a wall that takes up less than this share of the depth, the water passes freely.
constexpr double least_blockage = 0.5;
/// A gentler slope is no part of a wall.
constexpr double level_slope = 0.1;
/// Cells. A narrower body lets water by, although it may stand between two centres.
constexpr double narrowest_wall = 1.5;
/// A cell with less than this share of water under its level holds back a flood without a sill.
constexpr double plugged_share = 0.02;

/// Heights, of the wet cells within one of some bounds.
struct NearWater {
    double highest_level = -infinity;
    double highest_middle = -infinity;  ///< between the ground and the level
    bool reaches = false;               ///< whether any comes up to within a cell of the bounds
};

NearWater water_near(const Bounds& bounds, const Moorings& moorings) {
    if (!bounds.is_finite()) return {infinity, infinity, true};
    const Basin& basin = moorings.basin;
    const Bounds reach = bounds.grown(basin.cell_size);
    const Vec2 from = basin.in_cells(on_ground(reach.low)), to = basin.in_cells(on_ground(reach.high));
    NearWater water;
    if (to.x < 0 || to.y < 0 || from.x > basin.counts[0] || from.y > basin.counts[1]) return water;
    const Place low = basin.place_of(on_ground(reach.low)), high = basin.place_of(on_ground(reach.high));
    for (int row = low[1]; row <= high[1]; ++row) {
        for (Place place{low[0], row}; place[0] <= high[0]; ++place[0]) {
            const std::size_t cell = basin.index(place);
            if (moorings.depth[cell] == 0) continue;
            const double level = moorings.level(cell);
            water = {max(water.highest_level, level),
                     max(water.highest_middle, mix(level, moorings.ground[cell], least_blockage)),
                     water.reaches || level > reach.low.y + basin.lean(basin.center(place))};
        }
    }
    return water;
}

double lowest_of(std::span<const Vec3> points, const Basin& basin) {
    double lowest = infinity;
    for (const Vec3& point : points) lowest = min(lowest, basin.height(point));
    return lowest;
}

/// Flat facets lie inside a curved body, which would float too low.
void swell_to(Outline& outline, double volume) {
    const Vec3 middle = bounds_of(outline.vertices).center();
    const double factor = math::cbrt(volume / outline.volume());
    for (Vec3& vertex : outline.vertices) vertex = middle + (vertex - middle) * factor;
}

double thickness_of(const Outline& outline) {
    return outline.closed_count > 0 ? max(2 * outline.volume() / outline.area(), 0.0) : 0;
}

/// Water comes over the rim as over a weir that is as wide as the body.
double flooded_after(double flooded, const Rim& rim, double width, const Moorings& moorings, double seconds) {
    const Basin& basin = moorings.basin;
    const double head =
        moorings.level(basin.index(basin.place_of(on_ground(rim.place)))) - basin.height(rim.place);
    if (head <= 0) return flooded;
    return min(flooded + seconds * head * sqrt(basin.gravity * head) / (rim.depth * width), 1.0);
}

struct WallCut : Cut {
    bool faces_on = false, faces_back = false;  ///< along the axis, or against it; a sheet does both
};

std::vector<WallCut> cuts_of(const Outline& outline, const Basin& basin, const std::array<bool, 2>& is_wall) {
    std::vector<WallCut> cuts;
    for (std::size_t triangle = 0; triangle < outline.triangles.size(); ++triangle) {
        const Corners corners = outline.corners(triangle);
        const Vec3 area = area_vector(corners);
        if (squared_length(on_ground(area)) < square(level_slope * area.y)) continue;
        for_each_cut(basin, corners, [&](const Cut& cut) {
            const bool faces_on = area[2 * cut.axis] > 0, is_sheet = outline.is_sheet(triangle);
            if (is_wall[cut.axis]) cuts.push_back({cut, faces_on || is_sheet, !faces_on || is_sheet});
        });
    }
    std::ranges::stable_sort(cuts, {}, [](const Cut& cut) { return std::pair(cut.cell, cut.axis); });
    return cuts;
}

bool is_plugged(const Moorings& moorings, const std::optional<Place>& place) {
    if (!place) return false;
    const std::size_t cell = moorings.basin.index(*place);
    return moorings.depth[cell] < plugged_share * (moorings.level(cell) - moorings.ground[cell]);
}

/// For the cuts between one cell and the next.
void add_wall(std::span<const WallCut> cuts, const Moorings& moorings, Hull& hull) {
    const Basin& basin = moorings.basin;
    const int axis = cuts.front().axis;
    const std::uint32_t cell = cuts.front().cell;
    const auto next = static_cast<std::uint32_t>(cell + (axis == 0 ? 1 : basin.stride));
    const double foot = max(moorings.ground[cell], moorings.ground[next]);
    const double level = max(moorings.level(cell), moorings.level(next));
    double facing_on = 0, facing_back = 0, whole = 0;
    for (const WallCut& cut : cuts) {
        const double low = max(basin.height(cut.low), foot), high = basin.height(cut.high);
        const double wet = max(min(high, level) - low, 0.0);
        facing_on += cut.faces_on ? wet : 0;
        facing_back += cut.faces_back ? wet : 0;
        whole += cut.faces_on ? max(high - low, 0.0) : 0;
    }
    // Only one side of a wall gets a sill, so that the cells in it are not cut off.
    const Place place = basin.place(cell);
    const bool is_thick = facing_back == 0 && (is_plugged(moorings, place) ||
                                               is_plugged(moorings, basin.beside(place, axis, -1)));
    if (facing_on <= least_blockage * (level - foot) || level <= foot || is_thick) return;
    const bool is_closed = facing_on > (1 - plugged_share) * (level - foot);
    hull.sills.push_back({cell, axis, is_closed ? level + (whole - facing_on) : foot + facing_on});
    for (const WallCut& cut : cuts) {
        if (!(cut.is_in_next ? cut.faces_back : cut.faces_on)) continue;
        Vec3 normal;
        normal[2 * axis] = cut.is_in_next ? -1 : 1;
        hull.paddles.push_back(
            {cut.is_in_next ? next : cell, cut.is_in_next ? cell : next, normal, cut.low, cut.high});
    }
}

void add_walls(const Outline& outline, bool is_body, const Moorings& moorings, Hull& hull) {
    const Vec3 size = bounds_of(outline.vertices).size();
    const double least = is_body ? narrowest_wall * moorings.basin.cell_size : 0;
    const auto is_wide = [&](int axis) {
        return size[2 * axis] >= min(least, moorings.basin.extent()[axis] / 2);
    };
    if (!is_wide(0) && !is_wide(1)) return;
    const std::vector<WallCut> cuts = cuts_of(outline, moorings.basin, {is_wide(1), is_wide(0)});
    for (auto first = cuts.begin(); first != cuts.end();) {
        const auto end = std::find_if(first, cuts.end(), [&](const Cut& other) {
            return other.cell != first->cell || other.axis != first->axis;
        });
        add_wall({first, end}, moorings, hull);
        first = end;
    }
}

}  // namespace

double speed_in_water(const Collider& solid, const Moorings& moorings, const Bounds& region, double seconds) {
    const Bounds bounds = solid.bounds();
    if (!bounds.is_finite())
        return length(solid.rigid_velocity_at(region.center())) +
               length(solid.angular_velocity) * length(moorings.basin.extent()) / 2;
    const double speed = solid.top_speed();
    return water_near(bounds.grown(speed * seconds), moorings).reaches ? speed : 0;
}

const HullCutter::Prepared& HullCutter::prepared(const coupling::ImmersedSolid& solid, double cell_size) {
    const std::shared_ptr<const Solid>& form = solid.collider.solid;
    const bool is_body = solid.kind == SolidKind::body;
    const auto [entry, is_new] = prepared_.try_emplace({form.get(), is_body});
    Prepared& made = entry->second;
    if (!is_new) return made;
    made.solid = form;
    made.outline = form->surface() != nullptr ? outline_of_mesh({.solid = form})
                                              : outline_of(form->shape(), region_, cell_size);
    if (is_body && form->surface() == nullptr && parts_of(form->shape()).empty()) {
        swell_to(made.outline, solid.volume);
    } else if (is_body) {
        made.hollows.emplace(made.outline);
    }
    made.thickness = thickness_of(made.outline);
    return made;
}

Hull HullCutter::cut(const coupling::ImmersedSolid& solid, const Moorings& moorings, double& flooded,
                     double seconds) {
    const Basin& basin = moorings.basin;
    const Collider& collider = solid.collider;
    const Bounds bounds = collider.bounds();
    const NearWater water = water_near(bounds, moorings);
    if (!water.reaches) {
        flooded = 0;
        return {};
    }
    Hull hull;
    Outline outline;
    if (solid.kind != SolidKind::body && collider.solid->surface() != nullptr) {
        outline = outline_of_mesh(collider);
    } else if (!bounds.is_finite()) {
        outline = outline_of(placed(collider.solid->shape(), collider.pose), region_, basin.cell_size);
    } else {
        const Prepared& form = prepared(solid, basin.cell_size);
        hull.thickness = form.thickness;
        outline = form.outline;
        move(outline, collider.pose);
        const std::optional<Rim> rim =
            form.hollows ? form.hollows->deck_over(outline, basin, flooded) : std::nullopt;
        const double width = sqrt(bounds.size().x * bounds.size().z);
        flooded = rim ? flooded_after(flooded, *rim, width, moorings, seconds) : 0;
    }
    for (std::size_t triangle = 0; triangle < outline.triangles.size(); ++triangle) {
        if (lowest_of(outline.corners(triangle), basin) > water.highest_level + basin.cell_size) continue;
        for_each_part(basin, outline.corners(triangle), [&](std::uint32_t cell, const Corners& corners) {
            hull.facets.push_back({cell, outline.is_sheet(triangle), corners});
        });
    }
    if (lowest_of(outline.vertices, basin) < water.highest_middle)
        add_walls(outline, solid.kind == SolidKind::body, moorings, hull);
    add_fringes(moorings, hull);
    return hull;
}

}  // namespace sim::waves
