// Shallow water as a block of land, with the water in it cut off at the sides of the domain.
#pragma once

#include "recording/shallows.hpp"
#include "render/stage/framing.hpp"

namespace sim::render {

// Of the cells, one in `stride` is taken each way.
Part land_part(const Shallows& shallows, const Framing& framing, std::uint32_t stride);
/// `colors` has one for all cells, or one for each.
Part water_part(const Shallows& shallows, std::span<const Color> colors, const Framing& framing,
                std::uint32_t stride);

}  // namespace sim::render
