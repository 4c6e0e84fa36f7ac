// The keys of a cloth's solvers.
#pragma once

#include "kernels/cloth/settings.hpp"

namespace sim::scene {

class Keys;

/// Comes after `tear_strain` and `volume_ratio`, on which a default depends.
void declare_cloth_solver(Keys& keys, cloth::Settings& settings);

}  // namespace sim::scene
