// The part of a diff's report that says why.
#pragma once

#include <string>

#include "batch/diff/causes.hpp"
#include "formats/core/json.hpp"

namespace sim::batch {

/// The settings and the assets that differ, in paragraphs that each start with an empty line.
std::string format_changes(const Causes& causes);

/// For results that differ: the same, the last frames and the versions, or else that no cause is known.
std::string format_causes(const Causes& causes);

void add_causes(formats::Json& report, const Causes& causes);

}  // namespace sim::batch
