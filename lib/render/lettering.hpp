// Text in pictures, from a typeface that is built into the program.
#pragma once

#include <string>
#include <string_view>

#include "formats/images/image.hpp"
#include "kernels/math/vector.hpp"

namespace sim::render {

/// The text's width in pixels. `text` is UTF-8, and `size` the height of the em in pixels.
float text_width(std::string_view text, float size);

/// Puts "…" for as much of the middle as must go to fit `width`. A label is known by its start, and a varied
/// path by its value.
std::string shortened_to(const std::string& text, float width, float size);

/// `start` is the left end of the baseline. A letter that the typeface lacks shows as a box.
void draw_text(formats::Image& image, std::string_view text, Vec2f start, float size, formats::Pixel ink);

/// Blends `ink` over one pixel, if it is in the picture.
void tint_pixel(formats::Image& image, int x, int y, formats::Pixel ink, float opacity);

}  // namespace sim::render
