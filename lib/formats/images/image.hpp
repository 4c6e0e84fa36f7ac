// An opaque picture in memory.
#pragma once

#include "kernels/core/bitmap.hpp"

namespace sim::formats {

/// A pixel is red, green and blue, in sRGB.
using Pixel = std::array<std::uint8_t, 3>;
using Image = PixelGrid<Pixel>;

}  // namespace sim::formats
