// The settings of the four textbook solvers. Each moves bodies against colliders, by the bodies' vertices.
#pragma once

#include <optional>

namespace sim::rigid {

struct ImpulseSettings {};

struct PenaltySettings {
    std::optional<double> stiffness;  ///< N/m at each vertex; by default from each body's mass and size
};

struct BarrierSettings {
    std::optional<double> stiffness;  ///< N·m at each vertex; by default from each body's mass
};

struct ShapeMatchingSettings {
    double stiffness = 1;     ///< in (0, 1]: the share of the way to its goal that a vertex goes in 1/60 s
    double linear_share = 0;  ///< β in [0, 0.99]: how far the goal follows the body's squash and shear
};

}  // namespace sim::rigid
