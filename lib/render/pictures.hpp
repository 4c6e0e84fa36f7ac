// Stills, sheets, numbered series and films of a staged run.
#pragma once

#include "render/stage/stage.hpp"

namespace sim::render {

inline constexpr PictureSize film_size{640, 400};

/// One picture of a sheet.
struct Panel {
    const Take* take;
    int frame;
    std::vector<std::string> caption;
};

/// With the frame's time as its caption.
Panel timed_panel(const Take& take, int frame);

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
formats::Image draw_overlay(const Stage& stage, const Take& take, std::span<const int> frames);

/// The name of a series with a number in place of its %d or %04d. None for a name without one.
std::optional<std::filesystem::path> numbered_name(const std::filesystem::path& pattern, std::size_t number);

/// Draws a frame of a take. It is called from several threads.
using DrawFrame = FunctionRef<formats::Image(int)>;

/// A PNG for each frame of the take, numbered from 0 without gaps, as video tools want them.
void write_series(const Stage& stage, const Take& take, const std::filesystem::path& pattern, Notify notify);
void write_series(DrawFrame draw, const Take& take, const std::filesystem::path& pattern, Notify notify);

/// The bytes of a GIF.
std::string draw_film(const Stage& stage, const Take& take, Notify notify);
std::string draw_film(DrawFrame draw, const Take& take, double speed, Notify notify);

}  // namespace sim::render
