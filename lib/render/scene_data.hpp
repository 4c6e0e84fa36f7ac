// What a page shows around the parts of a run, as JSON.
#pragma once

#include "render/blobs.hpp"
#include "render/stage/stage.hpp"

namespace sim::render {

/// The camera, the ground, the sun and the names of the storeys.
formats::Json view_data(const Stage& stage, Blobs& blobs);

/// What the colours of the rows stand for, and those of the objects' floor plans. assets/legend.js shows it.
formats::Json legend_data(const Stage& stage, const ObjectList& objects);

/// A few of a part's colours, for the swatch beside its name.
formats::Json swatch_data(const Part& part);

/// For each column, its name, its unit and two arrays of doubles: `values` to plot, from at most `most_rows`
/// evenly spaced rows, and `readouts` at exactly these frames, with NaN where the table has no row.
formats::Json statistics_data(const formats::Table& statistics, std::size_t most_rows,
                              std::span<const int> frames, Blobs& blobs);

}  // namespace sim::render
