// From a scene's JSON to its objects and systems, and back.
#pragma once

#include "scene/keys/slot.hpp"
#include "scene/world.hpp"

namespace sim::scene {

/// Reads every key, builds the objects and starts the systems. Returns the systems that have elements, in the
/// order in which they are stepped. Throws InputError.
std::vector<System*> load(Source source, Assets& assets, Contents& contents);

std::string write_resolved(Contents& contents);

void describe_scene(Schema schema);

}  // namespace sim::scene
