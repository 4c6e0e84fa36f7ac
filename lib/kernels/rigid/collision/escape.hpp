// The short way out of a deep overlap.
#pragma once

#include "kernels/core/function_ref.hpp"
#include "kernels/rigid/collision/touch.hpp"

namespace sim::rigid {

/// Adds the touches within `margin`, with the first form moved by `shift`. False if the overlap is deep
/// there.
using ShiftedLook = FunctionRef<bool(const Vec3& shift, double margin, std::vector<Touch>& touches)>;

/// Adds the touches of the nearest place at which `a` would be free of `b`, with gaps less the way there.
void find_escape_touches(const PlacedForm& a, const PlacedForm& b, const Scrutiny& scrutiny, ShiftedLook look,
                         std::vector<Touch>& touches);

}  // namespace sim::rigid
