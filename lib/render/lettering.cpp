#include "render/lettering.hpp"

#include <ft2build.h>
#include FT_FREETYPE_H

#include <memory>

#include "formats/core/errors.hpp"
#include "formats/core/text.hpp"
#include "render/embedded.hpp"

namespace sim::render {
namespace {

constexpr float steps_per_pixel = 64;  ///< of FreeType's fixed-point numbers

void check_lettering(FT_Error error) {
    if (error != 0)
        throw OutputError("FreeType cannot use the built-in typeface: error " + std::to_string(error));
}

/// The typeface is drawn without hinting, so that letters keep their shapes and may start within a pixel.
class Typeface {
public:
    Typeface() {
        FT_Library library = nullptr;
        check_lettering(FT_Init_FreeType(&library));
        library_.reset(library);
        const std::string_view bytes = embedded_file("typeface");
        check_lettering(FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(bytes.data()),
                                           FT_Long(bytes.size()), 0, &face_));
    }

    /// The width of a letter, in pixels.
    float advance(char32_t code_point, float size) {
        check_lettering(FT_Load_Char(face_, code_point, FT_LOAD_NO_SCALE));
        return float(face_->glyph->metrics.horiAdvance) * size / float(face_->units_per_EM);
    }

    /// Shifted right by `offset` pixels. It lasts until the next call.
    const FT_GlyphSlotRec& drawn(char32_t code_point, float size, float offset) {
        constexpr FT_UInt points_per_inch = 72;
        check_lettering(FT_Set_Char_Size(face_, 0, FT_F26Dot6(size * steps_per_pixel), 0, points_per_inch));
        FT_Vector shift{FT_Pos(offset * steps_per_pixel), 0};
        FT_Set_Transform(face_, nullptr, &shift);
        check_lettering(
            FT_Load_Char(face_, code_point, FT_LOAD_RENDER | FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP));
        return *face_->glyph;
    }

private:
    std::unique_ptr<FT_LibraryRec_, decltype(&FT_Done_FreeType)> library_{nullptr, FT_Done_FreeType};
    FT_Face face_ = nullptr;  ///< owned by the library
};

/// A face holds the glyph that it last loaded, so threads cannot share one.
Typeface& typeface() {
    thread_local Typeface own;
    return own;
}

}  // namespace

float text_width(std::string_view text, float size) {
    float width = 0;
    for (const char32_t code_point : formats::code_points(text))
        width += typeface().advance(code_point, size);
    return width;
}

std::string shortened_to(const std::string& text, float width, float size) {
    if (text_width(text, size) <= width) return text;
    const auto is_within_letter = [&](std::size_t at) { return (text[at] & 0xc0) == 0x80; };
    std::string fitting = "…";
    for (std::size_t bytes = 1; bytes < text.size(); ++bytes) {
        std::size_t head = bytes / 3, tail = text.size() - (bytes - head);
        while (head > 0 && is_within_letter(head)) --head;
        while (is_within_letter(tail)) ++tail;
        std::string longer = text.substr(0, head).append("…").append(text, tail);
        if (text_width(longer, size) > width) break;
        fitting = std::move(longer);
    }
    return fitting;
}

void draw_text(formats::Image& image, std::string_view text, Vec2f start, float size, formats::Pixel ink) {
    for (const char32_t code_point : formats::code_points(text)) {
        const FT_GlyphSlotRec& glyph = typeface().drawn(code_point, size, start.x - floor(start.x));
        const FT_Bitmap& cover = glyph.bitmap;
        const int left = int(floor(start.x)) + glyph.bitmap_left,
                  top = int(floor(start.y)) - glyph.bitmap_top;
        for (int y = 0; y < int(cover.rows); ++y) {
            for (int x = 0; x < int(cover.width); ++x)
                tint_pixel(image, left + x, top + y, ink, cover.buffer[y * cover.pitch + x] / 255.F);
        }
        start.x += typeface().advance(code_point, size);
    }
}

void tint_pixel(formats::Image& image, int x, int y, formats::Pixel ink, float opacity) {
    if (x < 0 || y < 0 || x >= image.width || y >= image.height) return;
    formats::Pixel& pixel = image.at(x, y);
    for (int channel = 0; channel < 3; ++channel)
        pixel[channel] = std::uint8_t(floor(mix(float(pixel[channel]), float(ink[channel]), opacity) + 0.5F));
}

}  // namespace sim::render
