// The keys of the object type `rod`.
#pragma once

#include "kernels/rods/settings.hpp"
#include "scene/keys/keys.hpp"

namespace sim::scene {

void declare_rod(Keys& keys, rods::Settings& settings);

}  // namespace sim::scene
