// Image files, in, told apart by their content and not by their names; and what the decoders of PNG and JPEG
// share.
#pragma once

#include <csetjmp>
#include <string>
#include <string_view>

#include "kernels/core/bitmap.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::formats {

/// Reads a PNG or a JPEG. `file` names it in messages. Throws InputError.
Bitmap parse_bitmap(std::string_view bytes, const std::string& file);

/// Makes a picture for a decoder to fill. Throws InputError if it is beyond the limits.
Bitmap blank_bitmap(std::size_t width, std::size_t height, const std::string& file);

/// This comes before the TIFF structure in a JPEG's marker. A PNG's chunk lacks it.
inline constexpr std::string_view exif_signature("Exif\0\0", 6);

/// Exif numbers the orientations from 1 to 8.
inline constexpr unsigned upright_orientation = 1;

/// Reads the TIFF structure of Exif data, through libexif. A picture without an orientation is upright.
unsigned exif_orientation(std::string_view tiff);

/// Turns the picture as a viewer does. As there, an orientation that Exif does not define leaves it as it is.
Bitmap turned_upright(Bitmap stored, unsigned orientation);

/// Reads a JPEG, grey or in colour, and turns it upright as its Exif data says. Throws InputError.
Bitmap parse_jpeg(std::string_view bytes, const std::string& file);

/// libpng and libjpeg report an error by a long jump. Returns false if `work` jumped to `landing`. A jump
/// runs no destructor, so while it is in the library `work` may have no local that needs one.
inline bool runs_through(std::jmp_buf& landing, FunctionRef<void()> work) {
    if (setjmp(landing) != 0) return false;
    work();
    return true;
}

}  // namespace sim::formats
