// Divergence-free smoothed particle hydrodynamics (Bender and Koschier 2015). Start at `take` in sph.cpp.
#pragma once

#include <memory>

#include "kernels/liquid/solver.hpp"

namespace sim::liquid {

/// Both outlive it.
std::unique_ptr<Solver> make_sph(const Settings& settings, const CellGrid& grid);

}  // namespace sim::liquid
