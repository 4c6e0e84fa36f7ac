// The surfaces that solids are morphed from and to.
#pragma once

#include <span>
#include <string>

#include "kernels/geometry/shapes/shape.hpp"

namespace sim::morph {

/// The shape's surface, welded and facing out. `notices` gets a sentence for each repair. Throws
/// InvalidSetting at `key` for a shape that is open, empty or without end.
Mesh closed_mesh(const Shape& shape, const std::string& key, std::vector<std::string>& notices);

/// Whether every edge has two triangles.
bool is_manifold(const Mesh& mesh);

struct SolidMeasures {
    double volume = 0;  ///< m³
    double area = 0;    ///< m²
    Vec3 centroid;      ///< m
    double radius = 0;  ///< m; the root of the mean squared distance from the centroid, through the volume
};

SolidMeasures measure(const Mesh& mesh);

}  // namespace sim::morph
