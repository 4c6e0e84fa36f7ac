// PNG pictures, through libpng.
#pragma once

#include <string>
#include <string_view>

#include "formats/images/image.hpp"
#include "kernels/core/bitmap.hpp"

namespace sim::formats {

/// 8-bit RGB. Throws OutputError.
std::string format_png(const Image& image);

/// 8-bit RGB, or RGBA unless it is opaque. Packed quickly, to keep up with a run. Throws OutputError.
std::string format_png(const Bitmap& bitmap);

/// Of any colour type and depth, and turned upright as its Exif data says. The numbers are taken as they are,
/// whatever the file says of gamma. Throws InputError.
Bitmap parse_png(std::string_view bytes, const std::string& file);

}  // namespace sim::formats
