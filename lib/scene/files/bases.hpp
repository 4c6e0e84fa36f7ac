// The chain of scene files that one extends.
#pragma once

#include "scene/keys/source.hpp"

namespace sim::scene {

/// Reads the scene that `source` extends, and that one's base, and so on, and merges them. Throws InputError.
Source with_bases(Source source);

}  // namespace sim::scene
