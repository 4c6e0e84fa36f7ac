// The places along a curved edge that matter to another feature.
#pragma once

#include "kernels/collision/features/placed_part.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::collision {

struct RimPlace {
    enum class Kind {
        nearest,   ///< a local minimum of the separation
        level,     ///< one of several round a rim that lies nearly flat on a surface
        crossing,  ///< where the rim passes through a surface
    };

    CurvePoint on_rim;
    CurvePoint on_other;  ///< the nearest of its core; the tangent is zero unless that is a line or a curve
};

using RimVisitor = FunctionRef<void(RimPlace::Kind, const RimPlace&)>;

/// `rim` is a feature of `part`, and `other` one of `other_part`, whose outline is not heeded.
void search_rim(const PlacedPart& part, const Feature& rim, const PlacedPart& other_part,
                const Feature& other, const SearchLimits& limits, RimVisitor visit);

}  // namespace sim::collision
