#include "kernels/liquid/flip/tension.hpp"

#include "kernels/fields/filters.hpp"

namespace sim::liquid {
namespace {

/// Fewer leave the particles' unevenness in the curvature, and more slow the ripples.
constexpr int smoothing_passes = 3;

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

void Tension::add(const Stage& stage, const FaceFields& reach, FaceFields& velocity) {
    const CellGrid& grid = stage.grid();
    const Field& distance = stage.level_set.distance();
    for_each_strip(stage.region().cells(), [&](const Strip& strip) {
        for (std::int32_t cell = strip.index; cell < strip.index + strip_length; ++cell)
            smooth_[cell] = min(stage.level_set.fraction()[cell], 1.0F);
    });
    for (int pass = 0; pass < 3 * smoothing_passes; ++pass) {
        blur(stage.region(), pass % 3, smooth_, spare_);
        std::swap(smooth_, spare_);
    }
    stage.region().fill_ghosts(smooth_);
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
                const double curvature = mix(curvature_at(smooth_, low, grid.strides()),
                                             curvature_at(smooth_, high, grid.strides()),
                                             double{distance[low] / (distance[low] - distance[high])});
                velocity[axis][high] +=
                    static_cast<float>((distance[low] < 0 ? -scale : scale) * curvature) * reach[axis][high];
            }
        }
    });
    stage.region().clear_all(smooth_, spare_);
}

}  // namespace sim::liquid
