// Valid scenes, drawn from a small grammar.
#pragma once

#include <string>

#include "kernels/math/random.hpp"

namespace sim::test {

/// The text of a scene in which a few objects of any types meet within a metre or two of the origin.
std::string random_scene(Random random);

/// The text of a scene with a crowd on three levels.
std::string random_building(Random random);

/// Coarse soft bodies among the objects of a random scene.
std::string random_soft_scene(Random random);

/// Ropes and hair among the objects of a random scene.
std::string random_rod_scene(Random random);

/// Liquids among solids.
std::string random_liquid_scene(Random random);

/// Shallow water among solids.
std::string random_waves_scene(Random random);

}  // namespace sim::test
