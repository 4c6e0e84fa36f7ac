// The keys and the statistics that fluids share.
#pragma once

#include "kernels/fields/domain.hpp"
#include "scene/keys/keys.hpp"
#include "scene/objects/motion_statistics.hpp"

namespace sim::scene {

/// Declares `domain` and `cell_size`. A flat domain has corners [x, z], and no sides along y.
void declare_domain(Keys& keys, Domain& domain, double& cell_size, bool is_flat = false);
void declare_sources(Keys& keys, std::vector<LiquidSource>& sources);
void declare_gauges(Keys& keys, Gauges& gauges);
void declare_fluid_substeps(Keys& keys, std::optional<int>& substeps);

/// Of the inflows.
void seed_gusts(Domain& domain, std::uint64_t seed);

struct PointReading {
    double pressure = 0;  ///< Pa over the still air's
    Vec3 velocity;        ///< m/s
};

/// The two functions give nothing where there is no fluid.
void append_gauges(StatisticsRow& row, const Gauges& gauges,
                   FunctionRef<std::optional<PointReading>(const Vec3&)> read_point,
                   FunctionRef<std::optional<double>(const Vec2&)> read_height);

}  // namespace sim::scene
