// The units of the columns of frames and statistics. A name has one unit, whichever type of object writes it,
// so this also serves folders that any earlier version wrote.
#pragma once

#include <optional>
#include <string_view>

namespace sim::formats {

/// Empty for a count, a ratio or text, and none for a column that no object writes.
std::optional<std::string_view> unit_of_column(std::string_view name);

}  // namespace sim::formats
