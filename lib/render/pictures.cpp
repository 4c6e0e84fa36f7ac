#include "render/pictures.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/file.hpp"
#include "formats/images/bitmap_file.hpp"
#include "formats/images/gif.hpp"
#include "formats/images/png.hpp"
#include "kernels/core/text.hpp"
#include "kernels/parallel/parallel.hpp"
#include "recording/output.hpp"
#include "recording/theme.hpp"
#include "render/lettering.hpp"
#include "render/stage/frame_selection.hpp"

namespace sim::render {
namespace {

constexpr int gutter_width = 6;  ///< pixels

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

constexpr PictureSize series_size{1280, 720};
constexpr int sheet_width = 1440;
constexpr int narrowest_panel = 240;
constexpr double most_sheet_pixels = 2e8;

// A GIF's delays are in hundredths of a second. Browsers stretch a shorter delay to ten.
constexpr int shortest_delay = 2;
constexpr int pause_at_end = 60;
constexpr std::size_t palette_samples = 5;

formats::Image labelled(formats::Image image, const Stage& stage, std::span<const std::string> caption,
                        bool with_legend = true) {
    if (!stage.options().labels) return image;
    draw_storey_labels(image, stage.framing());
    draw_caption(image, caption);
    if (with_legend) draw_legend(image, stage.coloring().legend());
    return image;
}

int sheet_columns(std::size_t panels) {
    if (panels <= 3) return int(panels);
    return int(std::ceil(sqrt(double(panels))));
}

/// When each frame comes on in a film, in hundredths of a second from its start.
double film_time(const FrameSelection& selection, double speed, int frame) {
    return 100 * selection.recording->time(frame - selection.frames.front()) / speed;
}

/// Frames at an even pace that a GIF can keep, and the last.
std::vector<int> film_frames(const FrameSelection& selection, double speed) {
    std::vector<int> frames;
    for (const int frame : selection.frames) {
        if (frames.empty() || frame == selection.frames.back() ||
            film_time(selection, speed, frame) - film_time(selection, speed, frames.back()) >
                shortest_delay - 1e-6)
            frames.push_back(frame);
    }
    return frames;
}

constexpr int narrowest_slide = 640, tallest_slide = 8192;

/// The pixels along one axis of an image that make one pixel of its scaled copy.
struct Taps {
    int first;
    std::vector<float> weights;
};

/// A tent that is as wide as the larger of the two pixels, so that it both smooths and interpolates.
std::vector<Taps> scaling_taps(int from, int to) {
    const double ratio = double(from) / to, reach = max(ratio, 1.0);
    std::vector<Taps> all(to);
    for (int i = 0; i < to; ++i) {
        const double middle = (i + 0.5) * ratio - 0.5;
        all[i].first = max(int(floor(middle - reach)) + 1, 0);
        float total = 0;
        for (int k = all[i].first; k < from && k < middle + reach; ++k)
            total += all[i].weights.emplace_back(float(1 - abs(k - middle) / reach));
        for (float& weight : all[i].weights) weight /= total;
    }
    return all;
}

/// Scales the bitmap to `size`, and lays it over the image with its top left corner at (left, top).
void lay_over(formats::Image& image, const Bitmap& bitmap, int left, int top, PictureSize size) {
    const std::vector<Taps> across = scaling_taps(bitmap.width, size.width),
                            down = scaling_taps(bitmap.height, size.height);
    const Vec3f backdrop =
        Vector3<int>{image.at(left, top)[0], image.at(left, top)[1], image.at(left, top)[2]}.as<float>();
    std::vector<Vec3f> row(bitmap.width);
    for (int y = 0; y < size.height; ++y) {
        std::ranges::fill(row, Vec3f{});
        for (int k = 0; k < std::ssize(down[y].weights); ++k) {
            for (int x = 0; x < bitmap.width; ++x) {
                const auto [red, green, blue, alpha] = bitmap.at(x, down[y].first + k);
                row[x] += mix(backdrop, Vector3<int>{red, green, blue}.as<float>(), alpha / 255.F) *
                          down[y].weights[k];
            }
        }
        for (int x = 0; x < size.width; ++x) {
            Vec3f color{0.5F, 0.5F, 0.5F};
            for (int k = 0; k < std::ssize(across[x].weights); ++k)
                color += row[across[x].first + k] * across[x].weights[k];
            image.at(left + x, top + y) = {std::uint8_t(color.x), std::uint8_t(color.y),
                                           std::uint8_t(color.z)};
        }
    }
}

std::vector<Bitmap> images_at(const FrameSelection& selection, int frame) {
    std::vector<Bitmap> images;
    for (const RecordedObject* object : selection.objects) {
        const std::filesystem::path path =
            selection.recording->folder().frame_file(object->name, frame, "png");
        images.push_back(formats::parse_bitmap(formats::read_file(path), path.string()));
    }
    return images;
}

PictureSize side_by_side(std::span<const Bitmap> images) {
    PictureSize size{0, 0};
    for (const Bitmap& image : images) size = {size.width + image.width, max(size.height, image.height)};
    return size;
}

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

formats::Image make_sheet(std::span<const formats::Image> panels, int columns) {
    const int count = int(panels.size()), rows = (count + columns - 1) / columns;
    const int across = panels.front().width + gutter_width, down = panels.front().height + gutter_width;
    formats::Image sheet(columns * across - gutter_width, rows * down - gutter_width,
                         pixel_of(color_of(theme::gutter)));
    for (int i = 0; i < count; ++i) {
        for (int y = 0; y < panels[i].height; ++y)
            std::copy_n(&panels[i].at(0, y), panels[i].width,
                        &sheet.at(i % columns * across, i / columns * down + y));
    }
    return sheet;
}

Panel timed_panel(const FrameSelection& selection, int frame) {
    return {&selection, frame, {time_label(selection.recording->time(frame), selection.recording->fps())}};
}

formats::Image draw_panel(const Stage& stage, const Panel& panel, const Painter& painter, bool with_legend) {
    return labelled(painter.draw(stage.parts(*panel.selection, panel.frame)), stage, panel.caption,
                    with_legend);
}

SheetPlan::SheetPlan(std::size_t panels, std::optional<int> row_length)
    : count(panels),
      columns(row_length.value_or(sheet_columns(panels))),
      panel_width(max(sheet_width / columns, narrowest_panel)) {}

formats::Image SheetPlan::draw(PictureSize panel_size,
                               FunctionRef<formats::Image(std::size_t)> draw_panel) const {
    if (double(panel_size.width) * panel_size.height * double(count) > most_sheet_pixels)
        throw InputError("the sheet would have over 200 million pixels; lower --size or --panels");
    std::vector<formats::Image> images(count);
    parallel_for(count, 1, [&](std::size_t i) { images[i] = draw_panel(i); });
    return make_sheet(images, columns);
}

formats::Image draw_sheet(const Stage& stage, std::span<const Panel> panels, std::optional<int> row_length) {
    const SheetPlan plan(panels.size(), row_length);
    const PictureSize size = stage.framing().picture_size(
        plan.columns == 1 ? still_size : PictureSize{plan.panel_width, plan.panel_width * 2 / 3});
    const Painter painter(stage.framing().shot(size, Quality::still));
    return plan.draw(size, [&](std::size_t i) { return draw_panel(stage, panels[i], painter, i == 0); });
}

formats::Image draw_overlay(const Stage& stage, const FrameSelection& selection,
                            std::span<const int> frames) {
    constexpr float earliest_paleness = 0.55F;
    std::vector<Part> parts = stage.parts(selection, frames.back());
    for (std::size_t i = 0; i + 1 < frames.size(); ++i) {
        const float paleness = earliest_paleness * (1 - float(i) / float(frames.size() - 1));
        for (const RecordedObject* object : selection.objects) {
            if (object->presentation.scenery) continue;
            parts.push_back(stage.object_part(selection, *object, frames[i],
                                              stage.table_for_colors(selection, *object, frames[i])));
            // Colours that stand for values must keep to their legend.
            if (stage.options().color) continue;
            for (Color& color : parts.back().colors) color = paler(color, paleness);
        }
    }
    const std::string caption = timed_panel(selection, frames.front()).caption[0] + " to " +
                                timed_panel(selection, frames.back()).caption[0];
    const Painter painter(stage.framing().shot(stage.framing().picture_size(still_size), Quality::still));
    return labelled(painter.draw(parts), stage, {&caption, 1});
}

std::optional<std::filesystem::path> numbered_name(const std::filesystem::path& pattern, std::size_t number) {
    const std::string name = pattern.filename().string();
    const std::size_t start = name.rfind('%');
    if (start == std::string::npos) return std::nullopt;
    const std::string_view rest = std::string_view(name).substr(start + 1);
    const bool padded =
        rest.size() > 2 && rest[0] == '0' && rest[1] >= '1' && rest[1] <= '9' && rest[2] == 'd';
    if (!padded && !rest.starts_with('d')) return std::nullopt;
    std::string digits = std::to_string(number);
    if (padded) digits.insert(0, max(rest[1] - '0' - int(digits.size()), 0), '0');
    return pattern.parent_path() / name.substr(0, start).append(digits).append(rest.substr(padded ? 3 : 1));
}

void write_series(const Stage& stage, const FrameSelection& selection, const std::filesystem::path& pattern,
                  Notify notify) {
    const Painter painter(stage.framing().shot(stage.framing().picture_size(series_size), Quality::film));
    write_series([&](int frame) { return draw_panel(stage, timed_panel(selection, frame), painter); },
                 selection, pattern, notify);
}

void write_series(DrawFrame draw, const FrameSelection& selection, const std::filesystem::path& pattern,
                  Notify notify) {
    const auto name_of = [&](std::size_t number) { return numbered_name(pattern, number).value_or(pattern); };
    std::vector<std::filesystem::path> paths(selection.frames.size());
    for (std::size_t i = 0; i < paths.size(); ++i) paths[i] = name_of(i);
    const SideFiles series(*selection.recording, std::move(paths), formats::StampSyntax::png);
    parallel_for(selection.frames.size(), 1,
                 [&](std::size_t i) { series.write(i, formats::format_png(draw(selection.frames[i]))); });
    if (formats::is_present(name_of(selection.frames.size())))
        notify(name_of(selection.frames.size()).string() +
               " is not of this series, but a video tool would go on to it");
}

std::string draw_film(const Stage& stage, const FrameSelection& selection, Notify notify) {
    const Painter painter(stage.framing().shot(stage.framing().picture_size(film_size), Quality::film));
    return draw_film([&](int frame) { return draw_panel(stage, timed_panel(selection, frame), painter); },
                     selection, stage.options().speed, notify);
}

std::string draw_film(DrawFrame draw, const FrameSelection& selection, double speed, Notify notify) {
    const std::vector<int> frames = film_frames(selection, speed);
    if (frames.size() < selection.frames.size()) {
        notify("a GIF shows at most 50 frames a second, so the film has " + std::to_string(frames.size()) +
               " of the " + std::to_string(selection.frames.size()) + "; a lower --speed keeps more");
    }
    const auto draw_all = [&](std::span<const int> some) {
        std::vector<formats::Image> images(some.size());
        parallel_for(some.size(), 1, [&](std::size_t i) { images[i] = draw(some[i]); });
        return images;
    };
    const auto delay_after = [&](std::size_t i) {
        if (i + 1 == frames.size()) return pause_at_end;
        const double delay = std::round(film_time(selection, speed, frames[i + 1])) -
                             std::round(film_time(selection, speed, frames[i]));
        return int(clamp(delay, double{shortest_delay}, double{UINT16_MAX}));
    };

    formats::GifEncoder encoder(draw_all(spread(frames, palette_samples)));
    const std::size_t batch = 4 * thread_count();
    for (std::size_t done = 0; done < frames.size();) {
        for (const formats::Image& image :
             draw_all(std::span(frames).subspan(done, min(batch, frames.size() - done))))
            encoder.add(image, delay_after(done++));
    }
    return encoder.finish();
}

Slides::Slides(const FrameSelection& selection, const RenderOptions& options)
    : options_(options), own_size_(side_by_side(images_at(selection, selection.frames.front()))) {
    if (options.azimuth || options.elevation || options.field_of_view || options.look_at ||
        options.zoom != 1 || options.color || options.overlay || options.storeys || options.level) {
        throw InputError(selection.recording->folder().root().string() +
                         ": its frames are images, which take no flag for the camera, --color or --overlay");
    }
}

PictureSize Slides::full_size() const {
    return size_for(own_size_.width * ((narrowest_slide + own_size_.width - 1) / own_size_.width));
}

PictureSize Slides::size_for(int width) const {
    const double height = std::round(double(own_size_.height) * width / own_size_.width);
    return options_.size.value_or(
        PictureSize{width, int(clamp<double>(height, 1, max(tallest_slide, own_size_.height)))});
}

formats::Image Slides::draw(const Panel& panel, PictureSize size) const {
    const std::vector<Bitmap> images = images_at(*panel.selection, panel.frame);
    const PictureSize whole = side_by_side(images);
    // Half a pixel is allowed for, since the height was rounded.
    const double scale = min(double(size.width) / whole.width, (size.height + 0.5) / whole.height);
    const auto scaled = [&](int pixels) { return int(std::round(pixels * scale)); };
    formats::Image slide(size.width, size.height, pixel_of(color_of(theme::backdrop)));
    int passed = 0;
    for (const Bitmap& image : images) {
        const PictureSize own{scaled(passed + image.width) - scaled(passed),
                              clamp(scaled(image.height), 1, size.height)};
        if (own.width > 0)
            lay_over(slide, image, (size.width - scaled(whole.width)) / 2 + scaled(passed),
                     (size.height - own.height) / 2, own);
        passed += image.width;
    }
    if (options_.labels) draw_caption(slide, panel.caption);
    return slide;
}

formats::Image Slides::draw_sheet(std::span<const Panel> panels, std::optional<int> row_length) const {
    const SheetPlan plan(panels.size(), row_length);
    const PictureSize size = panels.size() == 1 ? full_size() : size_for(plan.panel_width);
    return plan.draw(size, [&](std::size_t i) { return draw(panels[i], size); });
}

}  // namespace sim::render
