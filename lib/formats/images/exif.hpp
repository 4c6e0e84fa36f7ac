// The orientation that a camera records beside a picture's pixels, through libexif.
#pragma once

#include <string_view>

#include "kernels/core/bitmap.hpp"

namespace sim::formats {

/// What comes before the TIFF structure in a JPEG's marker. A PNG's chunk lacks it.
inline constexpr std::string_view exif_signature("Exif\0\0", 6);

/// Exif numbers the orientations from 1 to 8.
inline constexpr unsigned upright_orientation = 1;

/// From the TIFF structure of Exif data; upright if it gives none.
unsigned exif_orientation(std::string_view tiff);

/// The picture as a viewer shows it. As there, an orientation that Exif does not define leaves it as it is.
Bitmap turned_upright(Bitmap stored, unsigned orientation);

}  // namespace sim::formats
