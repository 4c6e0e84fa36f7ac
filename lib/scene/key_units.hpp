// The units of a scene's keys, from their declarations.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/core/json.hpp"

namespace sim::scene {

/// The unit of the numbers at each dotted path, such as "m/s" for "objects.ball.velocity.0". `scene` tells
/// which option each choice on the way has. A unit is empty if the key has none, is unknown, or might have
/// either of two.
std::vector<std::string> units_of_keys(const formats::Json& scene, std::span<const std::string> paths);

}  // namespace sim::scene
