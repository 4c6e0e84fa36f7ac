// A diff's findings for a person, and for a script.
#pragma once

#include <string>

#include "batch/diff/findings.hpp"

namespace sim::batch {

/// "0, 3 to 7", cut short if there are many.
std::string format_run_numbers(const std::set<int>& runs);

std::string format_findings(const Findings& findings);

std::string findings_as_json(const Findings& findings);

}  // namespace sim::batch
