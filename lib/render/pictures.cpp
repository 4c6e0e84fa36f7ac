#include "render/pictures.hpp"

#include <algorithm>
#include <cmath>

#include "formats/core/errors.hpp"
#include "formats/file.hpp"
#include "formats/images/gif.hpp"
#include "formats/images/png.hpp"
#include "kernels/parallel/parallel.hpp"
#include "recording/output.hpp"
#include "recording/theme.hpp"
#include "render/captions.hpp"
#include "render/stage/frame_selection.hpp"

namespace sim::render {
namespace {

constexpr int gutter_width = 6;  ///< pixels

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

}  // namespace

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
                                              stage.table_for_part(selection, *object, frames[i])));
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

}  // namespace sim::render
