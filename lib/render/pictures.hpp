// Stills, sheets, numbered series and films of a run, with their captions.
#pragma once

#include <span>
#include <string>

#include "formats/images/image.hpp"
#include "recording/coloring.hpp"
#include "render/stage/stage.hpp"

namespace sim::render {

/// A time such as "1.25 s", with enough decimals to tell a frame from the next.
std::string time_label(double seconds, double fps);

/// Writes the lines in the top left corner. A line too long for the picture loses its middle.
void draw_caption(formats::Image& image, std::span<const std::string> lines);

/// Draws the legend in the bottom left corner.
void draw_legend(formats::Image& image, const Legend& legend);

/// Writes the name of each storey above it, or to its left in a stack.
void draw_storey_labels(formats::Image& image, const Framing& framing);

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

/// Pictures of a run whose frames are images already. They need no stage: they are fitted to a size, side by
/// side if the run has several, and laid on the backdrop. Its const functions may be called from several
/// threads.
class Slides {
public:
    /// Throws InputError if an option is one for a camera.
    Slides(const FrameSelection& selection, const RenderOptions& options);

    /// The size asked for, or else the images' own, enlarged if that is under 640 pixels wide.
    PictureSize full_size() const;
    /// The size asked for, or else one of the images' shape that is this wide.
    PictureSize size_for(int width) const;

    formats::Image draw(const Panel& panel, PictureSize size) const;
    formats::Image draw_sheet(std::span<const Panel> panels,
                              std::optional<int> row_length = std::nullopt) const;

private:
    RenderOptions options_;
    PictureSize own_size_{0, 0};
};

}  // namespace sim::render
