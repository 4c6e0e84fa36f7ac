// Polygons in the well-known text of GIS programs, out.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/math/vector.hpp"

namespace sim::formats {

/// On one line. It is a GEOMETRYCOLLECTION, whose polygons, unlike those of a MULTIPOLYGON, may overlap.
std::string format_wkt(std::span<const std::vector<Vec2>> polygons);

}  // namespace sim::formats
