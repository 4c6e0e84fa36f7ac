// PNG pictures, through libpng.
#pragma once

#include <string>
#include <string_view>

#include "formats/images/image.hpp"
#include "kernels/core/bitmap.hpp"

namespace sim::formats {

/// Encodes 8-bit RGB. Throws OutputError.
std::string format_png(const Image& image);

/// Encodes 8-bit RGBA, or RGB if all is opaque. It packs quickly, to keep up with a run. Throws OutputError.
std::string format_png(const Bitmap& bitmap);

/// Reads a PNG of any colour type and depth, and turns it upright as its Exif data says. The numbers are
/// taken as they are, whatever the file says of gamma. Throws InputError.
Bitmap parse_png(std::string_view bytes, const std::string& file);

}  // namespace sim::formats
