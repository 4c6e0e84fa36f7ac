// Stills, sheets, numbered series and films of a staged run.
#pragma once

#include "render/stage/stage.hpp"

namespace sim::render {

/// One picture of a sheet.
struct Panel {
    const Take* take;
    int frame;
    std::vector<std::string> caption;
};

/// With the frame's time as its caption.
Panel timed_panel(const Take& take, int frame);

/// A single panel is a still.
formats::Image draw_sheet(const Stage& stage, std::span<const Panel> panels,
                          std::optional<int> row_length = std::nullopt);

/// The frames in one picture, as under a stroboscope. The earlier are paler.
formats::Image draw_overlay(const Stage& stage, const Take& take, std::span<const int> frames);

/// The name of a series with a number in place of its %d or %04d. None for a name without one.
std::optional<std::filesystem::path> numbered_name(const std::filesystem::path& pattern, std::size_t number);

/// A PNG for each frame of the take, numbered from 0 without gaps, as video tools want them.
void write_series(const Stage& stage, const Take& take, const std::filesystem::path& pattern, Notify notify);

/// The bytes of a GIF.
std::string draw_film(const Stage& stage, const Take& take, Notify notify);

}  // namespace sim::render
