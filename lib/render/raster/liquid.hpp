// A liquid, laid over the picture of all that is solid. assets/liquids.js does the same on a page.
#pragma once

#include "render/raster/lighting.hpp"

namespace sim::render {

/// `picture` has a colour for each pixel, row by row, and `solid` has `across` samples each way in each.
void pour_over(std::vector<Color>& picture, const Part& liquid, const DepthBuffer& solid, int across,
               const Lighting& lighting);

}  // namespace sim::render
