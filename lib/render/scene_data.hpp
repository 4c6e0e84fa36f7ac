// The staged run as JSON for a page's viewer. assets/parts.js reads it.
#pragma once

#include "render/page.hpp"

namespace sim::render {

formats::Json part_data(const Part& part, Blobs& blobs);

/// The camera, the ground, the sun and the legend.
formats::Json view_data(const Stage& stage);

/// For each column, its name and two arrays of doubles: `values` to plot, from at most `most_rows` evenly
/// spaced rows, and `readouts` at exactly these frames, with NaN where the table has no row.
formats::Json statistics_data(const formats::Table& statistics, std::size_t most_rows,
                              std::span<const int> frames, Blobs& blobs);

}  // namespace sim::render
