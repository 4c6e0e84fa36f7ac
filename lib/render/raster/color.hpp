// Colours in linear light, and their way to and from the bytes of a picture.
#pragma once

#include <cstdint>

#include "formats/image.hpp"
#include "kernels/math/vector.hpp"

namespace sim::render {

/// Red, green and blue in linear light; white is 1.
using Color = Vec3f;

/// From sRGB as the web writes it, 0xRRGGBB.
Color color_of(std::uint32_t hexadecimal);

/// To sRGB. What is brighter than white is white.
formats::Pixel pixel_of(const Color& color);

}  // namespace sim::render
