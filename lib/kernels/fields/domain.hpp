// The settings that fluids share: the box that they are in, what pours into it, and what is measured there.
#pragma once

#include <array>
#include <map>
#include <string>
#include <variant>

#include "kernels/fields/velocity_field.hpp"
#include "kernels/geometry/shapes/shape.hpp"

namespace sim {

/// A wall along which a fluid slides freely.
struct SlipSide {};

/// A wall that drags a fluid along, through its viscosity.
struct NoSlipSide {
    Track<Vec3> velocity;  ///< m/s along the wall
};

struct InflowSide {
    std::vector<Flow> velocity;
};

/// The still air outside. What leaves is gone.
struct OpenSide {};

/// What leaves comes in again at the opposite side.
struct PeriodicSide {};

using Side = std::variant<SlipSide, NoSlipSide, InflowSide, OpenSide, PeriodicSide>;

/// Side 2 × axis is the low one along that axis, and the next the high one.
inline constexpr std::array<const char*, 6> side_names{"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"};

struct Domain {
    Vec3 min, max;  ///< m
    std::array<Side, 6> sides{};

    template <class Kind>
    bool has(int side) const {
        return std::holds_alternative<Kind>(sides[side]);
    }
};

/// The nearest whole number of cells along each axis, and at least one. Throws InvalidSetting if the domain
/// is empty, its sides do not go together, or it would have more than `most` cells. `notices` gets a sentence
/// if the cells end elsewhere than the domain does.
NodeIndex count_cells(const Domain& domain, double cell_size, double most, std::vector<std::string>& notices);

struct LiquidSource {
    Shape shape;         ///< in world space
    Track<double> rate;  ///< m³/s
    Vec3 velocity;       ///< m/s
};

/// Measures the pressure and the velocity.
struct PointGauge {
    Vec3 position;  ///< m
};

/// Measures the y of the highest surface.
struct HeightGauge {
    Vec2 position;  ///< m along x and z
};

using Gauges = std::map<std::string, std::variant<PointGauge, HeightGauge>>;

/// Throws InvalidSetting, under `measure`, for one that is outside the domain.
void check_gauges(const Gauges& gauges, const Bounds& domain);

}  // namespace sim
