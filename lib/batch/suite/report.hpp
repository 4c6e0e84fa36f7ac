// A suite's results for a person, for a script and for a CI server.
#pragma once

#include "batch/suite/suite.hpp"

namespace sim::batch {

/// A line, and under it why the scene has failed.
std::string format_case(const CaseResult& result);

/// "3 scenes: 2 passed, 1 failed", on a line.
std::string format_totals(const SuiteResult& suite);

std::string suite_as_json(const SuiteResult& suite);

/// Throws InputError unless the file is new, empty, or a report that sim wrote.
void require_room_for_junit(const std::filesystem::path& file);

/// Throws OutputError.
void write_junit(const std::filesystem::path& file, const SuiteResult& suite);

}  // namespace sim::batch
