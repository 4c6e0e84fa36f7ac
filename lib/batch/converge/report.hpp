// A study of convergence for a person, and for a script.
#pragma once

#include "batch/converge/converge.hpp"

namespace sim::batch {

/// The quantities that change, and last a verdict on each object.
std::string format_study(const StudyRuns& runs, const Study& study);

std::string study_as_json(const StudyRuns& runs, const Study& study);

}  // namespace sim::batch
