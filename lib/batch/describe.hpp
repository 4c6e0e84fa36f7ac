// What `sim check` says about a scene.
#pragma once

#include <string>

#include "formats/json.hpp"
#include "scene/world.hpp"

namespace sim::batch {

/// The frames, the assets, each object's facts, and estimates of memory and disk.
formats::Json describe(scene::World& world);

/// The same for a person to read.
std::string format_description(const formats::Json& description);

/// "1.5 GB"
std::string format_bytes(double bytes);

}  // namespace sim::batch
