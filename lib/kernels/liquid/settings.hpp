// The settings of a liquid in three dimensions.
#pragma once

#include <optional>

#include "kernels/fields/domain.hpp"

namespace sim::liquid {

enum class Method { flip, sph };

struct Settings {
    std::string name;
    Domain domain;
    double cell_size = 0;        ///< m; particles are half of it apart
    double density = 1000;       ///< kg/m³
    double viscosity = 0.001;    ///< Pa·s
    double surface_tension = 0;  ///< N/m
    std::vector<Shape> fill;     ///< in world space
    std::vector<Flow> velocity;  ///< at the start
    std::vector<LiquidSource> sources;
    Method solver = Method::flip;
    std::optional<int> substeps;  ///< the fewest in a step
    Gauges measure;
    std::optional<Vec3> color;  ///< sRGB from 0 to 1, for pictures
};

}  // namespace sim::liquid
