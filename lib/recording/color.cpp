#include "recording/color.hpp"

#include <array>

#include "kernels/math/functions.hpp"

namespace sim::recording {
namespace {

/// Enough that every byte has a level of its own, even among the darkest.
constexpr int light_levels = 8192;

// The sRGB curve of IEC 61966-2-1.
double to_light(double code) {
    return code <= 0.04045 ? code / 12.92 : math::pow((code + 0.055) / 1.055, 2.4);
}

std::array<std::uint8_t, light_levels + 1> tabulate_bytes() {
    std::array<std::uint8_t, light_levels + 1> bytes{};
    int level = 0;
    for (int byte = 0; byte < 256; ++byte) {
        const double end = to_light((byte + 0.5) / 255) * light_levels;
        while (level <= light_levels && level + 0.5 < end) bytes[level++] = static_cast<std::uint8_t>(byte);
    }
    return bytes;
}

}  // namespace

Color color_of(std::uint32_t hexadecimal) {
    const auto channel = [&](int shift) { return float(to_light(((hexadecimal >> shift) & 255) / 255.0)); };
    return {channel(16), channel(8), channel(0)};
}

Color color_of_srgb(const Vec3& code) {
    return Vec3{to_light(code.x), to_light(code.y), to_light(code.z)}.as<float>();
}

formats::Pixel pixel_of(const Color& color) {
    static const auto bytes = tabulate_bytes();
    const auto byte = [](float light) { return bytes[int(clamp(light, 0.F, 1.F) * light_levels)]; };
    return {byte(color.x), byte(color.y), byte(color.z)};
}

}  // namespace sim::recording
