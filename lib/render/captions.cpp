#include "render/captions.hpp"

#include <charconv>

#include "kernels/core/text.hpp"
#include "recording/theme.hpp"
#include "render/lettering.hpp"

namespace sim::render {
namespace {

/// The em in pixels; the other measures of the lettering are multiples of it.
float em_of(const formats::Image& image) {
    return floor(max(13.F, min(image.width, image.height * 2) / 56.F));
}

/// An end of a scale, to about a thousandth of the scale's length.
std::string scale_label(double value, const ValueRange& range) {
    const double span = range.high - range.low;
    int digits = 3;
    for (double resolved = span; span > 0 && resolved < abs(value) / 10 && digits < 15; resolved *= 10)
        ++digits;
    return text_of(abs(value) < span / 1000 ? 0 : value, digits);
}

void fill_box(formats::Image& image, Vec2f corner, Vec2f size, formats::Pixel color, float opacity = 1) {
    for (int y = int(corner.y); y < int(corner.y + size.y); ++y) {
        for (int x = int(corner.x); x < int(corner.x + size.x); ++x) tint_pixel(image, x, y, color, opacity);
    }
}

/// Writes along a line, on a veil that keeps the text legible over whatever lies there.
struct Pen {
    formats::Image& image;
    Vec2f place;
    float em = em_of(image);

    void write(const std::string& text) {
        const float width = text_width(text, em);
        fill_box(image, place - Vec2f{0.25F, 1} * em, {width + 0.5F * em, 1.35F * em},
                 pixel_of(color_of(theme::backdrop)), 0.7F);
        draw_text(image, text, place, em, pixel_of(color_of(theme::ink)));
        place.x += width + 0.6F * em;
    }
    void paint(const Color& color, float width) {
        fill_box(image, place - Vec2f{0, floor(0.75F * em)}, {width, floor(0.75F * em)}, pixel_of(color));
        place.x += width;
    }
};

}  // namespace

std::string time_label(double seconds, double fps) {
    int decimals = 1;
    for (double resolved = 10; resolved < fps && decimals < 9; resolved *= 10) ++decimals;
    char text[400];
    return std::string(text,
                       std::to_chars(text, std::end(text), seconds, std::chars_format::fixed, decimals).ptr) +
           " s";
}

void draw_caption(formats::Image& image, std::span<const std::string> lines) {
    const float em = em_of(image);
    float baseline = 1.7F * em;
    for (const std::string& line : lines) {
        Pen{image, {em, baseline}}.write(shortened_to(line, float(image.width) - 2 * em, em));
        baseline += 1.35F * em;
    }
}

void draw_legend(formats::Image& image, const Legend& legend) {
    const float em = em_of(image);
    Pen pen{image, {em, image.height - em}};
    if (legend.range) {
        pen.write(legend.title + " ");
        pen.write(scale_label(legend.range->low, *legend.range));
        const int width = int(8 * em);
        for (int x = 0; x < width; ++x) pen.paint(legend.ramp((x + 0.5) / width), 1);
        pen.place.x += 0.6F * em;
        pen.write(scale_label(legend.range->high, *legend.range));
    }
    for (const Legend::Swatch& swatch : legend.swatches) {
        pen.paint(swatch.color, floor(0.75F * em));
        pen.place.x += 0.4F * em;
        pen.write(swatch.label + " ");
    }
}

void draw_storey_labels(formats::Image& image, const Framing& framing) {
    if (framing.labels().empty()) return;
    const Camera camera = framing.shot({image.width, image.height}, Quality::film).camera;
    // The lettering shrinks with the picture, as the room between the storeys does, until it is illegible.
    constexpr float smallest_em = 7;
    const float em = min(em_of(image), floor(image.width / 48.F));
    for (const auto& [text, place] : framing.labels()) {
        const Vec3f view = camera.to_view(framing.space().point(place));
        if (em < smallest_em || camera.remoteness(view) < 0.01F) continue;
        const Vec3f spot = camera.view_to_screen(view);
        const float back = framing.is_stacked() ? text_width(text, em) + em : 0;
        if (abs(spot.x) + abs(spot.y) < 1e6F)
            draw_text(image, text, {spot.x - back, spot.y - 0.4F * em}, em, pixel_of(color_of(theme::ink)));
    }
}

}  // namespace sim::render
