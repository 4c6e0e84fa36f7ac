#include "render/raster/lettering.hpp"

#include <stb_truetype.h>

#include "formats/utf8.hpp"
#include "render/embedded.hpp"

namespace sim::render {
namespace {

const stbtt_fontinfo& typeface() {
    static const stbtt_fontinfo loaded = [] {
        stbtt_fontinfo font{};
        stbtt_InitFont(&font, reinterpret_cast<const unsigned char*>(embedded_file("typeface").data()), 0);
        return font;
    }();
    return loaded;
}

float advance_of(char32_t code_point, float scale) {
    int advance = 0;
    stbtt_GetCodepointHMetrics(&typeface(), code_point, &advance, nullptr);
    return advance * scale;
}

}  // namespace

float text_width(std::string_view text, float size) {
    const float scale = stbtt_ScaleForMappingEmToPixels(&typeface(), size);
    float width = 0;
    for (const char32_t code_point : formats::code_points(text)) width += advance_of(code_point, scale);
    return width;
}

void draw_text(formats::Image& image, std::string_view text, Vec2f start, float size, formats::Pixel ink) {
    const float scale = stbtt_ScaleForMappingEmToPixels(&typeface(), size);
    for (const char32_t code_point : formats::code_points(text)) {
        int width = 0, height = 0, left = 0, top = 0;
        unsigned char* cover = stbtt_GetCodepointBitmapSubpixel(
            &typeface(), scale, scale, start.x - floor(start.x), 0, code_point, &width, &height, &left, &top);
        left += int(floor(start.x));
        top += int(floor(start.y));
        for (int i = 0; i < width * height; ++i)
            tint_pixel(image, left + i % width, top + i / width, ink, cover[i] / 255.F);
        stbtt_FreeBitmap(cover, nullptr);
        start.x += advance_of(code_point, scale);
    }
}

void tint_pixel(formats::Image& image, int x, int y, formats::Pixel ink, float opacity) {
    if (x < 0 || y < 0 || x >= image.width || y >= image.height) return;
    formats::Pixel& pixel = image.at(x, y);
    for (int channel = 0; channel < 3; ++channel)
        pixel[channel] = std::uint8_t(floor(mix(float(pixel[channel]), float(ink[channel]), opacity) + 0.5F));
}

}  // namespace sim::render
