#include "kernels/waves/sides.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/math/functions.hpp"

namespace sim::waves {
namespace {

int in_domain(int side) { return side < 2 ? side : side + 2; }

// In these three `along` points out of the basin, and the flux of momentum is whole.

double thrust(double depth, double gravity) { return gravity * square(depth) / 2; }

FaceFlux at_wall(const FaceWater& inside, double gravity) {
    const double rebound = sqrt(gravity * inside.depth) + max(inside.along, 0.0);
    return {0, thrust(inside.depth, gravity) + inside.depth * inside.along * rebound, 0};
}

/// The face takes u + 2c from inside and u − 2c from the still water outside, so waves leave without an echo.
/// Neither passes it faster than the critical speed, which with no water outside is a free overfall.
FaceFlux at_opening(const FaceWater& inside, double outside_depth, double gravity) {
    const double inner_wave = sqrt(gravity * inside.depth), outer_wave = sqrt(gravity * outside_depth);
    const double leaving = max(inside.along + 2 * inner_wave, 0.0);
    double wave = (leaving + 2 * outer_wave) / 4, speed = leaving / 2 - outer_wave;
    if (speed > 0 && inside.along >= inner_wave) {
        wave = inner_wave;
        speed = inside.along;
    } else if (speed > wave) {
        wave = speed = leaving / 3;
    } else if (speed < -wave) {
        wave = 2 * outer_wave / 3;
        speed = -wave;
    }
    const double depth = square(wave) / gravity;
    const double volume = min(depth * speed, inside.depth * (abs(inside.along) + inner_wave));
    return {volume, volume * speed + thrust(depth, gravity), max(volume, 0.0) * inside.across};
}

/// The discharge is given. The depth is the inside's, unless the stream is too fast for that to reach the
/// side.
FaceFlux at_inflow(const FaceWater& inside, const FaceWater& outside, double gravity) {
    const double discharge = outside.depth * outside.along;
    if (discharge == 0 || (discharge > 0 && inside.depth == 0)) return at_wall(inside, gravity);
    const auto momentum = [&](double volume, double depth) {
        return square(volume) / depth + thrust(depth, gravity);
    };
    if (discharge > 0) {
        const double volume = min(discharge, inside.depth * sqrt(gravity * inside.depth));
        return {volume, momentum(volume, inside.depth), volume * inside.across};
    }
    const double critical = math::cbrt(square(discharge) / gravity);
    const double drowned = momentum(discharge, max(inside.depth, critical));
    const double shooting = momentum(discharge, min(outside.depth, critical));
    return {discharge, max(drowned, shooting), discharge * outside.across};
}

}  // namespace

Sides::Sides(const Settings& settings, const Basin& basin, std::span<const double> levels)
    : settings_(&settings), basin_(&basin) {
    bool has_outside = false;
    for (int side = 0; side < 4; ++side) {
        const Domain& domain = settings.domain;
        kinds_[side] = domain.has<InflowSide>(in_domain(side)) ? Kind::inflow
                       : domain.has<OpenSide>(in_domain(side)) ? Kind::open
                       : basin.wraps[side / 2]                 ? Kind::periodic
                                                               : Kind::wall;
        if (kinds_[side] != Kind::inflow && kinds_[side] != Kind::open) continue;
        has_outside = true;
        outside_[side].resize(basin.counts[1 - side / 2]);
        for (int position = 0; kinds_[side] == Kind::inflow && position < std::ssize(outside_[side]);
             ++position)
            first_levels_[side].push_back(levels[basin.index(cell_at(side, position))]);
    }
    if (settings.outside_level && !has_outside)
        throw InvalidSetting("outside_level", "needs a side that is \"open\" or an \"inflow\"");
}

Place Sides::cell_at(int side, int position) const {
    Place place{position, position};
    place[side / 2] = side % 2 == 0 ? 0 : basin_->counts[side / 2] - 1;
    return place;
}

void Sides::check_inflows(std::span<const double> ground) const {
    for (int side = 0; side < 4; ++side) {
        bool is_wet = kinds_[side] != Kind::inflow || settings_->outside_level;
        for (int position = 0; position < std::ssize(first_levels_[side]); ++position)
            is_wet = is_wet || first_levels_[side][position] > ground[basin_->index(cell_at(side, position))];
        if (!is_wet)
            throw InvalidSetting(std::string("domain.sides.") + side_names[in_domain(side)],
                                 "an inflow is as deep as the water that its side starts with, and this side "
                                 "is dry; wet it with `level` or `fill`, or give `outside_level`");
    }
}

void Sides::look_outside(double time, std::span<const double> ground) {
    const std::optional<Track<double>>& given = settings_->outside_level;
    for (int side = 0; side < 4; ++side) {
        const auto* inflow = std::get_if<InflowSide>(&settings_->domain.sides[in_domain(side)]);
        if (outside_[side].empty() || (inflow == nullptr && !given)) continue;
        const VelocityField field =
            inflow != nullptr ? VelocityField(inflow->velocity, time) : VelocityField();
        const int axis = side / 2;
        const double outward = side % 2 == 0 ? -1 : 1, given_level = given ? given->at(time) : 0;
        speeds_[side] = 0;
        for (int position = 0; position < std::ssize(outside_[side]); ++position) {
            const Place place = cell_at(side, position);
            Vec2 point = basin_->center(place);
            const double lean = basin_->lean(point);
            const double level = given ? given_level + lean : first_levels_[side][position];
            const double depth = max(level - ground[basin_->index(place)], 0.0);
            point[axis] += outward * basin_->cell_size / 2;
            const Vec2 velocity = on_ground(field.at(Vec3{point.x, level - lean, point.y}));
            outside_[side][position] = {depth, outward * velocity[axis], velocity[1 - axis]};
            if (depth > 0)
                speeds_[side] = max(speeds_[side], length(velocity) + sqrt(basin_->gravity * depth));
        }
    }
}

FaceFlux Sides::flux(int side, int position, FaceWater inside) const {
    const double outward = side % 2 == 0 ? -1 : 1, gravity = basin_->gravity;
    inside.along *= outward;
    const FaceFlux out = kinds_[side] == Kind::wall ? at_wall(inside, gravity)
                         : kinds_[side] == Kind::open
                             ? at_opening(inside, outside_[side][position].depth, gravity)
                             : at_inflow(inside, outside_[side][position], gravity);
    return {outward * out.volume, out.along - thrust(inside.depth, gravity), outward * out.across};
}

}  // namespace sim::waves
