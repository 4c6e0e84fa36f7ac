// How far two tables of one object are apart.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/core/table.hpp"

namespace sim::batch {

inline constexpr std::string_view position_family = "position", rotation_family = "rotation";

/// The same for the components of one vector or quaternion, such as vx, vy and vz.
std::string family_of(const std::string& column);

/// One row, with NaN for an empty cell.
formats::Table as_table(std::span<const formats::Statistic> statistics);

/// Nine rows, with the values that one tenth of each column lies below, two tenths, and so on. None of none.
formats::Table deciles_of(formats::Table table);

using Differences = std::vector<std::optional<double>>;

/// For each column, the largest difference in any row whose id both tables have. None if there is no such row
/// or no number. A quaternion equals its negation, and a column with a period itself plus that.
Differences largest_differences(const formats::Table& a, const formats::Table& b,
                                const std::map<std::string, double>& periods);

/// How many ids some of the tables have, but not all.
std::size_t count_unmatched_rows(std::span<const formats::Table* const> tables);

}  // namespace sim::batch
