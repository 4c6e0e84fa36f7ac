// The keys of the object type `waves`.
#pragma once

#include "kernels/waves/settings.hpp"
#include "scene/keys/keys.hpp"

namespace sim::scene {

void declare_waves(Keys& keys, waves::Settings& settings);

}  // namespace sim::scene
