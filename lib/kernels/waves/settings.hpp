// Shallow water over terrain, as a scene describes it.
#pragma once

#include <optional>

#include "kernels/fields/domain.hpp"

namespace sim::waves {

/// A y at each place, bilinear between nodes that run from corner to corner of the domain.
struct Heights {
    std::array<int, 2> resolution{1, 1};  ///< nodes along x and z; with one, it is constant along that axis
    std::vector<double> heights{0};       ///< m, x fastest

    Heights(double constant = 0) : heights{constant} {}
    Heights(std::array<int, 2> nodes, std::vector<double> values)
        : resolution(nodes), heights(std::move(values)) {}

    /// `share` runs from 0 to 1 across the domain.
    double at(const Vec2& share) const;
};

struct Settings {
    Domain domain;          ///< its y, and its sides along y, are not used
    double cell_size = 0;   ///< m
    double density = 1000;  ///< kg/m³
    double manning = 0;     ///< s/m^⅓
    Heights bed, level;
    bool solid_bed = false;      ///< whether a scene makes a collider of the bed
    std::vector<Shape> fill;     ///< each raises the level to its top
    std::vector<Flow> velocity;  ///< at the start
    /// m: the y of the water beyond open sides and inflows. Without it an open side is a free overfall, and
    /// an inflow keeps the level that its side starts with.
    std::optional<Track<double>> outside_level;
    std::vector<LiquidSource> sources;
    Gauges measure;
    std::optional<int> substeps;  ///< the fewest in a step
    std::optional<Vec3> color;    ///< sRGB from 0 to 1, for pictures
};

}  // namespace sim::waves
