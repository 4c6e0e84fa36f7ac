// From a scene's JSON to its objects and systems, and back.
#pragma once

#include "scene/keys/slot.hpp"
#include "scene/world.hpp"

namespace sim::scene {

/// Reads every key, builds the objects and starts the systems. Returns the systems that have elements, in the
/// order in which they are stepped. With `is_steered`, the tracks can be set. Throws InputError.
std::vector<System*> load(Source source, AssetStore& assets, Contents& contents, bool is_steered);

/// Only reads the keys and the assets, which is quick. Such contents have no automatic choice yet, and serve
/// for nothing but `write_resolved`. Throws InputError.
Contents read_unbuilt(Source source, AssetStore& assets);

/// The key at which reading stops because it takes whole numbers alone, if that is why it stops. May throw
/// InputError for another cause.
std::optional<std::string> key_refusing_a_fraction(Source source, AssetStore& assets);

/// The same in parts: a scene that has no `objects`, and then one object at a time. That is only for cloths
/// and colliders that name no other object, whose systems can start again.
void load_empty(Source source, Contents& contents);
std::vector<System*> load_object(const std::string& name, Source source, AssetStore& assets,
                                 Contents& contents);

std::string write_resolved(Contents& contents);

void describe_scene(Schema schema);

}  // namespace sim::scene
