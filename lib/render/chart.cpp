#include "render/chart.hpp"

#include <cmath>

#include "kernels/core/text.hpp"
#include "kernels/math/functions.hpp"
#include "recording/theme.hpp"
#include "render/lettering.hpp"

namespace sim::render {
namespace {

using recording::color_of, recording::pixel_of;

/// Gives 1, 2 or 5 times a power of ten, such that at most `most` of them make up `length`.
double tick_spacing(double length, double most) {
    const double power = math::pow(10, floor(math::log(length / most) / math::log(10)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power * most >= length) return factor * power;
    }
    return 10 * power;
}

class ChartPainter {
public:
    ChartPainter(PictureSize size, const Vec2& greatest)
        : image_(size.width, size.height, pixel_of(color_of(recording::theme::floor))),
          em_(floor(max(13.F, float(size.width) / 70))),
          origin_{floor(5.0 * em_), floor(size.height - 4.0 * em_)},
          scale_{max(size.width - origin_.x - 2 * em_, 1.0) / greatest.x,
                 -max(origin_.y - 3 * em_, 1.0) / greatest.y},
          end_(on_image(greatest)),
          greatest_(greatest) {}

    void draw_axes(const std::string& x_title, const std::string& y_title, bool has_labels) {
        constexpr float grid_opacity = 0.12F;
        const Vec2 spacing{tick_spacing(greatest_.x, 10), max(tick_spacing(greatest_.y, 8), 1.0)};
        for (int tick = 0; tick * spacing.x <= greatest_.x; ++tick) {
            const double x = on_image({tick * spacing.x, 0}).x;
            fill_column(int(x), end_.y, origin_.y, ink_, tick == 0 ? 1 : grid_opacity);
            if (has_labels) write(text_of(tick * spacing.x), {x, origin_.y + 1.4 * em_}, 0.5F);
        }
        for (int tick = 0; tick * spacing.y <= greatest_.y; ++tick) {
            const double y = on_image({0, tick * spacing.y}).y;
            for (int x = int(origin_.x); x < end_.x; ++x)
                tint_pixel(image_, x, int(y), ink_, tick == 0 ? 1 : grid_opacity);
            if (has_labels) write(text_of(tick * spacing.y), {origin_.x - 0.5 * em_, y + 0.35 * em_}, 1);
        }
        if (!has_labels) return;
        write(x_title, {(origin_.x + end_.x) / 2, origin_.y + 3 * em_}, 0.5F);
        write(y_title, {em_, 1.7 * em_}, 0);
    }

    /// Each column of pixels holds what the curve does between its two edges.
    void draw_curve(const Chart::Curve& curve) {
        constexpr float band_opacity = 0.25F;
        const double half_width = em_ / 14;
        const auto y_of = [&](double value) { return on_image({0, value}).y; };
        for (int x = int(origin_.x); x < end_.x; ++x) {
            const auto left = curve.at((x - origin_.x) / scale_.x),
                       right = curve.at((x + 1 - origin_.x) / scale_.x);
            if (!left || !right) return;
            fill_column(x, y_of(left->high), y_of(left->low), pixel_of(curve.color), band_opacity);
            const double rise = abs(y_of(left->middle) - y_of(right->middle));
            const double top = y_of(max(left->middle, right->middle));
            const double margin = half_width * sqrt(1 + square(min(rise, 3.0))) - min(rise, 1.0) / 2;
            fill_column(x, top - margin, top + rise + margin, pixel_of(curve.color), 1);
        }
    }

    void draw_key(const Chart::Curve& curve, std::size_t line) {
        const Vec2 end{end_.x - 2.0 * em_, end_.y + (1.4 + 1.5 * double(line)) * em_};
        write(shortened_to(curve.label, float(end.x - origin_.x) - em_, em_), end, 1);
        for (int x = int(end.x + 0.5 * em_); x < end.x + 1.5 * em_; ++x)
            fill_column(x, end.y - 0.7 * em_, end.y, pixel_of(curve.color), 1);
    }

    formats::Image take_image() { return std::move(image_); }

private:
    Vec2 on_image(const Vec2& value) const {
        return {origin_.x + value.x * scale_.x, origin_.y + value.y * scale_.y};
    }

    void fill_column(int x, double top, double bottom, formats::Pixel color, float opacity) {
        for (int y = int(floor(top)); y < bottom; ++y)
            tint_pixel(image_, x, y, color, opacity * float(min(bottom, y + 1.0) - max(top, double(y))));
    }

    /// `before` is the share of the text that lies left of `place`.
    void write(const std::string& text, const Vec2& place, float before) {
        draw_text(image_, text, place.as<float>() - Vec2f{before * text_width(text, em_), 0}, em_, ink_);
    }

    formats::Image image_;
    formats::Pixel ink_ = pixel_of(color_of(recording::theme::ink));
    float em_;
    Vec2 origin_, scale_, end_;  ///< in pixels
    Vec2 greatest_;
};

}  // namespace

formats::Image Chart::draw(PictureSize size, bool has_labels) const {
    ChartPainter painter(size, greatest);
    painter.draw_axes(x_title, y_title, has_labels);
    for (const Curve& curve : curves) painter.draw_curve(curve);
    for (std::size_t i = 0; i < curves.size(); ++i) {
        if (has_labels && !curves[i].label.empty()) painter.draw_key(curves[i], i);
    }
    return painter.take_image();
}

}  // namespace sim::render
