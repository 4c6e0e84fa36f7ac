// Least squares between bounds, by an active set (Stark and Parker 1995, "Bounded-variable least-squares").
#pragma once

#include <span>
#include <vector>

namespace sim::deform {

/// The x, each of whose entries is from `low` to `high`, for which ½ xᵀA x − bᵀx is least. A is dense and
/// positive definite; if rounding has made it singular this throws Divergence.
std::vector<double> minimize_within(std::span<const double> matrix, std::span<const double> right, double low,
                                    double high);

}  // namespace sim::deform
