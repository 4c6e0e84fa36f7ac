// What `sim check` says about a scene.
#pragma once

#include <string>

#include "formats/json.hpp"
#include "scene/world.hpp"

namespace sim::batch {

/// The frames, the assets, each object's facts, and estimates of memory and disk for a run on so many
/// threads. The world is of no more use afterwards.
formats::Json describe(scene::World& world, int threads);

/// The description as text for a person to read.
std::string format_description(const formats::Json& description);

}  // namespace sim::batch
