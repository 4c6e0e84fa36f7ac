// summary.csv: the statistics of a sweep's runs, taken together over its seeds.
#pragma once

#include "batch/sweep/plan.hpp"
#include "batch/sweep/statistics_table.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::batch {

bool varies_seed(const SweepPlan& plan);

/// Gives the file line by line. It has a row for each combination of the other varied paths and the label, in
/// the order in which they first appear.
void write_summary(const SweepPlan& plan, const StatisticsTable& table,
                   FunctionRef<void(std::string_view)> write);

}  // namespace sim::batch
