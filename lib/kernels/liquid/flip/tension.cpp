#include "kernels/liquid/flip/tension.hpp"

#include "kernels/fields/filters.hpp"

namespace sim::liquid {
namespace {

/// Fewer leave the particles' unevenness in the curvature, and more slow the ripples.
constexpr int smoothing_passes = 3;
/// The blurred field's own curvature is blind to bumps of a few cells, which then grow until a drop bursts.
/// So this share comes from how far the blur at the surface is from one half, which sees all of them
/// (Esedoglu and Otto 2015). More would stir the surface with the particles' unevenness.
constexpr double bump_share = 0.3;
/// √(2π) over the blur's deviation in cells, with that of the cells and of the interpolation.
constexpr double blur_gain = 1.895;

/// In 1/cells, of the surface on which the field has the value that it has at a cell; positive for a drop.
double curvature_at(const Field& field, std::int32_t cell, const NodeIndex& strides) {
    Vec3 slope, bend, twist;
    for (int axis = 0; axis < 3; ++axis) {
        const int own = strides[axis], one = strides[(axis + 1) % 3], other = strides[(axis + 2) % 3];
        slope[axis] = (field[cell + own] - field[cell - own]) / 2;
        bend[axis] = field[cell + own] - 2 * field[cell] + field[cell - own];
        twist[axis] = (field[cell + one + other] - field[cell + one - other] - field[cell - one + other] +
                       field[cell - one - other]) /
                      4;
    }
    const double steepness = length(slope);
    if (steepness < 1e-6) return 0;
    const Vec3 normal = slope / steepness;
    const double along_normal =
        dot(scaled(normal, normal), bend) +
        2 * dot(twist, {normal.y * normal.z, normal.z * normal.x, normal.x * normal.y});
    // The grid holds no drop of less than a cell's radius.
    return clamp((along_normal - bend.x - bend.y - bend.z) / steepness, -2.0, 2.0);
}

}  // namespace

void Tension::smooth(const TileSet& region, Field& field) {
    for (int pass = 0; pass < 3 * smoothing_passes; ++pass) {
        blur(region, pass % 3, field, spare_);
        std::swap(field, spare_);
    }
}

/// Solids count as neither liquid nor air, so the surface meets them at a right angle.
void Tension::find_surroundings(const Stage& stage) {
    const TileSet& region = stage.region();
    const bool has_solids = !stage.level_set.cuts().cells().empty();
    const auto for_each_cell = [&](const auto& visit) {
        for_each_strip(region.cells(), [&](const Strip& strip) {
            for (std::int32_t cell = strip.index; cell < strip.index + strip_length; ++cell) visit(cell);
        });
    };
    for_each_cell([&](std::int32_t cell) {
        solid_[cell] = has_solids ? stage.level_set.cuts().share()[cell] : 0;
        liquid_[cell] = clamp(0.5F - stage.level_set.distance()[cell], 0.0F, 1.0F) * (1 - solid_[cell]);
    });
    smooth(region, liquid_);
    if (has_solids) {
        smooth(region, solid_);
        for_each_cell([&](std::int32_t cell) { liquid_[cell] /= max(1 - solid_[cell], 1e-3F); });
    }
    region.fill_ghosts(liquid_);
}

void Tension::add(const Stage& stage, const FaceFields& reach, FaceFields& velocity) {
    const CellGrid& grid = stage.grid();
    const Field& distance = stage.level_set.distance();
    find_surroundings(stage);
    const double scale = stage.settings.surface_tension * stage.substep.duration /
                         (stage.settings.density * square(grid.cell_size()));
    for_each_strip(stage.region().cells(), [&](const Strip& strip) {
        for (int lane = 0; lane < min(strip_length, grid.counts().x - strip.cell.x); ++lane) {
            for (int axis = 0; axis < 3; ++axis) {
                const bool is_first = strip.cell[axis] + (axis == 0 ? lane : 0) == 0;
                const std::int32_t high = strip.index + lane,
                                   low = high +
                                         grid.strides()[axis] * (is_first ? grid.counts()[axis] - 1 : -1);
                if (reach[axis][high] == 0 || (is_first && !grid.is_periodic(axis)) ||
                    (distance[low] < 0) == (distance[high] < 0))
                    continue;
                const double along = distance[low] / (distance[low] - distance[high]);
                const double level = mix(curvature_at(liquid_, low, grid.strides()),
                                         curvature_at(liquid_, high, grid.strides()), along);
                const double curvature =
                    mix(level, blur_gain * (1 - 2 * mix(double{liquid_[low]}, double{liquid_[high]}, along)),
                        bump_share);
                velocity[axis][high] +=
                    static_cast<float>((distance[low] < 0 ? -scale : scale) * curvature) * reach[axis][high];
            }
        }
    });
    stage.region().clear_all(liquid_, solid_, spare_);
}

}  // namespace sim::liquid
