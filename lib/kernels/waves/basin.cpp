#include "kernels/waves/basin.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/core/text.hpp"

namespace sim::waves {
namespace {

/// m, or this share of a cell if that is less. A velocity from a thinner film would be rounding.
constexpr double thinnest_film = 1e-6, thinnest_share_of_cell = 1e-4;

void check_heights(const Heights& heights, const std::string& key) {
    const std::size_t nodes = static_cast<std::size_t>(heights.resolution[0]) * heights.resolution[1];
    if (heights.heights.size() != nodes)
        throw InvalidSetting(key + ".heights",
                             "needs " + std::to_string(nodes) + " entries, one for each node");
}

void refuse_no_slip(const Domain& domain) {
    for (const int side : {0, 1, 4, 5}) {
        if (domain.has<NoSlipSide>(side))
            throw InvalidSetting(std::string("domain.sides.") + side_names[side],
                                 "shallow water has no viscosity for a wall to hold it back by; use "
                                 "\"slip\", and `manning` for the friction of the bed");
    }
}

}  // namespace

double Heights::at(const Vec2& share) const {
    Place low{}, high{};
    Vec2 fraction;
    for (int axis = 0; axis < 2; ++axis) {
        const double along = clamp(share[axis], 0.0, 1.0) * (resolution[axis] - 1);
        low[axis] = static_cast<int>(along);
        high[axis] = min(low[axis] + 1, resolution[axis] - 1);
        fraction[axis] = along - low[axis];
    }
    const auto on_row = [&](std::size_t row) {
        return mix(heights[row * resolution[0] + low[0]], heights[row * resolution[0] + high[0]], fraction.x);
    };
    return mix(on_row(low[1]), on_row(high[1]), fraction.y);
}

Basin::Basin(const Settings& settings, const Vec3& free_fall, std::vector<std::string>& notices)
    : origin(on_ground(settings.domain.min)),
      domain_size(on_ground(settings.domain.max) - origin),
      cell_size(settings.cell_size),
      gravity(-free_fall.y),
      dry_depth(min(thinnest_film, thinnest_share_of_cell * cell_size)),
      wraps{settings.domain.has<PeriodicSide>(0), settings.domain.has<PeriodicSide>(4)} {
    if (!(gravity > 0))
        throw InvalidSetting("type", "shallow water needs a gravity that presses it on its bed, along −y");
    slope = on_ground(free_fall) / -gravity;
    check_heights(settings.bed, "bed");
    check_heights(settings.level, "level");
    refuse_no_slip(settings.domain);

    Domain layer = settings.domain;
    layer.min.y = 0;
    layer.max.y = cell_size;
    const NodeIndex cells = count_cells(layer, cell_size, limits::most_wave_cells, notices);
    counts = {cells.x, cells.z};
    stride = (cells.x + lane_count - 1) / lane_count * lane_count;
    if (size() > 2 * limits::most_wave_cells)
        throw InvalidSetting("cell_size", "so narrow a grid takes the memory of " +
                                              text_of(static_cast<double>(size()), 3) +
                                              " cells, which would not fit; lay its length along x");
}

Place Basin::place_of(const Vec2& point) const {
    const Vec2 at = in_cells(point);
    return {static_cast<int>(clamp(at.x, 0.0, counts[0] - 1.0)),
            static_cast<int>(clamp(at.y, 0.0, counts[1] - 1.0))};
}

std::optional<Place> Basin::beside(Place place, int axis, int step) const {
    place[axis] += step;
    if (place[axis] >= 0 && place[axis] < counts[axis]) return place;
    if (!wraps[axis]) return std::nullopt;
    place[axis] -= step * counts[axis];
    return place;
}

}  // namespace sim::waves
