// The rotation that is nearest to a matrix.
#pragma once

#include "kernels/math/matrix.hpp"

namespace sim {

/// R of A = R S: with A = U Σ Vᵀ it is U Vᵀ, unless that is a reflection. `a` must be finite.
Mat3 polar_rotation(const Mat3& a);

}  // namespace sim
