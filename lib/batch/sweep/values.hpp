// The right-hand side of --vary PATH=VALUES.
#pragma once

#include <string>
#include <vector>

#include "formats/json.hpp"

namespace sim::batch {

/// Run folders have six digits.
inline constexpr int most_runs = 1'000'000;

/// From `a,b,c`, a JSON list, `0..49`, `lin:FIRST:LAST:COUNT` or `log:FIRST:LAST:COUNT`; a range may be one
/// item among others. Throws InputError, whose message starts with `origin`.
std::vector<formats::Json> parse_values(const std::string& text, const std::string& origin);

}  // namespace sim::batch
