// The staged run as JSON for a page's viewer. assets/parts.js reads it.
#pragma once

#include "render/page/page.hpp"

namespace sim::render {

formats::Json part_data(const Part& part, Blobs& blobs);

/// The camera, the ground, the sun and the legend.
formats::Json view_data(const Stage& stage);

/// At most `most_rows` rows of the table, evenly spaced: a name and an array of doubles for each column.
formats::Json statistics_data(const formats::Table& statistics, std::size_t most_rows, Blobs& blobs);

}  // namespace sim::render
