// PNG pictures, through libpng.
#pragma once

#include <string>

#include "formats/image.hpp"

namespace sim::formats {

/// 8-bit RGB. Throws OutputError.
std::string format_png(const Image& image);

}  // namespace sim::formats
