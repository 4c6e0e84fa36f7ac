// The keys of the object type `boids`.
#pragma once

#include "kernels/boids/settings.hpp"
#include "scene/keys/keys.hpp"

namespace sim::scene {

void declare_flock(Keys& keys, boids::Settings& flock);

}  // namespace sim::scene
