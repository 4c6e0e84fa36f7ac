#include "kernels/fields/domain.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/core/text.hpp"

namespace sim {
namespace {

void check_sides(const Domain& domain) {
    for (int side = 0; side < 6; ++side) {
        const std::string key = std::string("domain.sides.") + side_names[side];
        if (domain.has<PeriodicSide>(side) && !domain.has<PeriodicSide>(side ^ 1))
            throw InvalidSetting(
                key, std::string("a periodic side needs ") + side_names[side ^ 1] + " to be periodic too");
        const auto* wall = std::get_if<NoSlipSide>(&domain.sides[side]);
        if (wall != nullptr && wall->velocity.at(0)[side / 2] != 0)
            throw InvalidSetting(key + ".velocity",
                                 "a wall moves only along itself; for a flow through it, use \"inflow\"");
    }
}

}  // namespace

NodeIndex count_cells(const Domain& domain, double cell_size, double most,
                      std::vector<std::string>& notices) {
    check_sides(domain);
    Vec3 counts;
    for (int axis = 0; axis < 3; ++axis) {
        const double size = domain.max[axis] - domain.min[axis];
        if (!(size > 0)) throw InvalidSetting("domain.max", "must be above min along every axis");
        counts[axis] = max(1.0, std::round(size / cell_size));
    }
    if (const double cells = counts.x * counts.y * counts.z; cells > most)
        throw InvalidSetting("cell_size", "the grid would have " + text_of(cells, 3) +
                                              " cells, which would not fit in memory; the most is " +
                                              text_of(most, 3));
    for (int axis = 0; axis < 3; ++axis) {
        const double end = domain.min[axis] + counts[axis] * cell_size;
        if (abs(end - domain.max[axis]) > 0.01 * cell_size)
            notices.push_back(std::string("the domain is no whole number of cells along ") + "xyz"[axis] +
                              ", so it ends at " + text_of(end) + " m");
    }
    return counts.as<int>();
}

void check_gauges(const Gauges& gauges, const Bounds& domain) {
    const Bounds within = domain.grown(1e-9 * length(domain.size()));
    for (const auto& [name, gauge] : gauges) {
        const auto* height = std::get_if<HeightGauge>(&gauge);
        if (!within.contains(height != nullptr ? Vec3{height->position.x, domain.low.y, height->position.y}
                                               : std::get<PointGauge>(gauge).position))
            throw InvalidSetting("measure." + name + ".position", "is outside the domain");
    }
}

}  // namespace sim
