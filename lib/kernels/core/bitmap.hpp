// A picture with transparency, as image files hold it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace sim {

/// Red, green and blue in sRGB, and alpha, by which they are not multiplied.
using Rgba = std::array<std::uint8_t, 4>;

struct Bitmap {
    Bitmap() = default;
    Bitmap(int columns, int rows, Rgba fill = {})
        : width(columns), height(rows), pixels(std::size_t(columns) * rows, fill) {}

    Rgba& at(int x, int y) { return pixels[std::size_t(y) * width + x]; }
    const Rgba& at(int x, int y) const { return pixels[std::size_t(y) * width + x]; }
    bool operator==(const Bitmap&) const = default;

    int width = 0;
    int height = 0;
    std::vector<Rgba> pixels;  ///< row by row from the top
};

}  // namespace sim
