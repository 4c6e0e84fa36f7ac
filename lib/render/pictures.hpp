// Stills, sheets, numbered series and films of a run.
#pragma once

#include <span>
#include <string>

#include "formats/images/image.hpp"
#include "render/stage/stage.hpp"

namespace sim::render {

/// The panels, all of one size, row by row.
formats::Image make_sheet(std::span<const formats::Image> panels, int columns);

inline constexpr PictureSize still_size{1120, 700};
inline constexpr PictureSize film_size{640, 400};

/// One picture of a sheet.
struct Panel {
    const FrameSelection* selection;
    int frame;
    std::vector<std::string> caption;
};

/// A panel whose caption is the frame's time.
Panel timed_panel(const FrameSelection& selection, int frame);

formats::Image draw_panel(const Stage& stage, const Panel& panel, const Painter& painter,
                          bool with_legend = true);

/// How the panels of a sheet are laid out.
struct SheetPlan {
    SheetPlan(std::size_t panels, std::optional<int> row_length);

    /// `draw_panel` is called for each panel, from several threads.
    formats::Image draw(PictureSize panel_size, FunctionRef<formats::Image(std::size_t)> draw_panel) const;

    std::size_t count;
    int columns;
    int panel_width;  ///< pixels, unless a size is asked for
};

/// A single panel is a still.
formats::Image draw_sheet(const Stage& stage, std::span<const Panel> panels,
                          std::optional<int> row_length = std::nullopt);

/// The frames in one picture, as under a stroboscope. The earlier are paler.
formats::Image draw_overlay(const Stage& stage, const FrameSelection& selection, std::span<const int> frames);

/// The name of a series with a number in place of its %d or %04d. None for a name without one.
std::optional<std::filesystem::path> numbered_name(const std::filesystem::path& pattern, std::size_t number);

/// Draws a frame of a selection. It is called from several threads.
using DrawFrame = FunctionRef<formats::Image(int)>;

/// A PNG for each frame of the selection, numbered from 0 without gaps, as video tools want them.
void write_series(const Stage& stage, const FrameSelection& selection, const std::filesystem::path& pattern,
                  Notify notify);
void write_series(DrawFrame draw, const FrameSelection& selection, const std::filesystem::path& pattern,
                  Notify notify);

/// The bytes of a GIF.
std::string draw_film(const Stage& stage, const FrameSelection& selection, Notify notify);
std::string draw_film(DrawFrame draw, const FrameSelection& selection, double speed, Notify notify);

}  // namespace sim::render
