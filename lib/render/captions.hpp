// The text on a picture: its caption, its legend and the names of its storeys.
#pragma once

#include <span>
#include <string>

#include "formats/images/image.hpp"
#include "recording/coloring.hpp"
#include "render/stage/framing.hpp"

namespace sim::render {

/// A time such as "1.25 s", with enough decimals to tell a frame from the next.
std::string time_label(double seconds, double fps);

/// Writes the lines in the top left corner. A line too long for the picture loses its middle.
void draw_caption(formats::Image& image, std::span<const std::string> lines);

/// Draws the legend in the bottom left corner.
void draw_legend(formats::Image& image, const Legend& legend);

/// Writes the name of each storey above it, or to its left in a stack.
void draw_storey_labels(formats::Image& image, const Framing& framing);

}  // namespace sim::render
