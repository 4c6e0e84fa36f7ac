// From a scene's JSON to its objects and systems, and back.
#pragma once

#include "scene/world.hpp"

namespace sim::scene {

/// Reads every key, builds the objects and starts the systems. Returns the systems that have elements, in the
/// order in which they are stepped. Throws InputError.
std::vector<System*> load(Source source, Assets& assets, Contents& contents);

/// The scene as its user gives it, without any default. Throws InputError.
formats::Json with_overrides(Source source);

formats::Json write_resolved(Contents& contents);

/// The schema of the whole scene, which refers to `definitions`.
formats::Json describe_scene(formats::Json& definitions);

}  // namespace sim::scene
