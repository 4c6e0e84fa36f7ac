// Polygons in the well-known text of GIS programs (OGC Simple Features), as floor plans come.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/math/vector.hpp"

namespace sim::formats {

/// A polygon is its outline and then its holes, with their corners as written.
using WktPolygon = std::vector<std::vector<Vec2>>;

/// Reads POLYGON, MULTIPOLYGON and GEOMETRYCOLLECTION, one or several, in either case and with or without
/// "SRID=n;". Heights and measures are dropped. Throws InputError, naming `file` and the line.
std::vector<WktPolygon> parse_wkt(std::string_view text, const std::string& file);

/// Writes one line. It is a GEOMETRYCOLLECTION, whose polygons, unlike those of a MULTIPOLYGON, may overlap.
std::string format_wkt(std::span<const std::vector<Vec2>> polygons);

}  // namespace sim::formats
