// Which points of two polygons go together: those with which a wire is stretched and bent from one into the
// other with the least work (Sederberg and Greenwood 1992, "A physically based approach to 2-D shape
// blending").
//
// The paper lets spare corners fall onto a corner of the other polygon. Here they land along its edge, so a
// corner that lies on a straight line costs nothing and changes nothing.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/morph/polygon/outline.hpp"

namespace sim::morph {

/// A corner of the first polygon and one of the second.
using CornerPair = std::array<std::uint32_t, 2>;

/// The same two outlines with equally many corners, which go together in order.
struct Correspondence {
    Polygon from, to;
    std::vector<std::uint32_t> places;  ///< for each corner of the first polygon, its index in `from`
    double work = 0;
};

/// Both polygons are wound the same way, and the result starts at the first corner of `from`. The `pairs` are
/// kept. Stretching a share a of the outline to a share b takes the work (a − b)² / ((a + b) / 2), and
/// bending takes `bend_stiffness` for each radian. Throws InvalidSetting at "pairs" if they cross, or if
/// there are too many corners between two of them.
Correspondence match_by_least_work(const Polygon& from, const Polygon& to, std::vector<CornerPair> pairs,
                                   double bend_stiffness);

}  // namespace sim::morph
