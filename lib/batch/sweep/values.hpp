// The right-hand side of --vary PATH=VALUES.
#pragma once

#include <string>
#include <vector>

namespace sim::batch {

/// Gives each value as JSON text, from `a,b,c`, a JSON list, `0..49`, `lin:FIRST:LAST:COUNT` or
/// `log:FIRST:LAST:COUNT`; a range may be one item among others. Throws InputError, whose message starts with
/// `origin`. `runs_each` is how many runs each value stands for.
std::vector<std::string> parse_values(const std::string& text, const std::string& origin, int runs_each = 1);

/// Gives one of those values as a cell of results.csv.
std::string csv_cell_of_value(const std::string& json);

/// Throws InputError if a sweep cannot have so many.
void check_run_count(double count, const std::string& origin);

}  // namespace sim::batch
