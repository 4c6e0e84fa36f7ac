// Colours in linear light, and their way to and from the bytes of a picture.
#pragma once

#include <cstdint>

#include "formats/images/image.hpp"
#include "kernels/math/vector.hpp"

namespace sim::recording {

/// Red, green and blue in linear light; white is 1.
using Color = Vec3f;

/// Converts from sRGB as the web writes it, 0xRRGGBB.
Color color_of(std::uint32_t hexadecimal);
/// Converts from sRGB whose channels run from 0 to 1.
Color color_of_srgb(const Vec3& code);

/// Part of the way to white, by steps that look even. Mixing the light itself would turn a colour grey.
inline Color paler(const Color& color, float amount) {
    const Color root = mix(Color{sqrt(color.x), sqrt(color.y), sqrt(color.z)}, Color{1, 1, 1}, amount);
    return scaled(root, root);
}

/// Converts to sRGB. What is brighter than white is white.
formats::Pixel pixel_of(const Color& color);

}  // namespace sim::recording
