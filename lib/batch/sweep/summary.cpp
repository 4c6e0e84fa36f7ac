#include "batch/sweep/summary.hpp"

#include <algorithm>
#include <cassert>

#include "formats/core/csv_cell.hpp"
#include "formats/core/hash.hpp"
#include "formats/core/number_text.hpp"
#include "kernels/math/number.hpp"

namespace sim::batch {
namespace {

constexpr std::string_view seed_path = "seed";
constexpr const char* summary_suffixes[] = {".mean", ".sd", ".min", ".max", ".p95"};

/// Gives a cell for each suffix, each after a comma. The sums are of what exceeds the least value, so a
/// statistic that never varies has itself as its mean, and a deviation of exactly 0.
std::string summary_cells(std::vector<double> values) {
    assert(!values.empty());
    // The run that has no value is often the slowest, so the others must not stand for all.
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
        return std::string(std::size(summary_suffixes), ',');
    std::ranges::sort(values);
    const auto count = static_cast<double>(values.size());
    double excess = 0, squares = 0;
    for (const double value : values) excess += value - values.front();
    const double mean = values.front() + excess / count;
    for (const double value : values) squares += square(value - mean);
    const std::size_t rank = (95 * values.size() + 99) / 100;  // rounded up
    const auto cell = [](double value) { return ',' + formats::number_text(value); };
    return cell(mean) + (values.size() > 1 ? cell(sqrt(squares / (count - 1))) : ",") + cell(values.front()) +
           cell(values.back()) + cell(values[rank - 1]);
}

/// Those of the plan's cells that are not the seed's, each with a comma after it.
std::string without_seed(const std::vector<std::string>& cells, std::size_t seed_column) {
    std::string text;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        if (column != seed_column) text += cells[column] + ',';
    }
    return text;
}

/// For each run, the first with the same combination and the run itself, sorted.
std::vector<std::pair<int, int>> runs_by_combination(const SweepPlan& plan, std::size_t seed_column) {
    std::vector<std::pair<formats::HashBytes, int>> hashed(plan.run_count());
    for (int run = 0; run < plan.run_count(); ++run) {
        const std::string cells = without_seed(plan.cells(run), seed_column);
        hashed[run] = {formats::hash_bytes(std::as_bytes(std::span(cells))), run};
    }
    std::ranges::sort(hashed);
    std::vector<std::pair<int, int>> runs(hashed.size());
    for (std::size_t index = 0; index < hashed.size(); ++index) {
        const bool is_first = index == 0 || hashed[index].first != hashed[index - 1].first;
        runs[index] = {is_first ? hashed[index].second : runs[index - 1].first, hashed[index].second};
    }
    std::ranges::sort(runs);
    return runs;
}

}  // namespace

bool varies_seed(const SweepPlan& plan) { return std::ranges::count(plan.columns(), seed_path) > 0; }

void write_summary(const SweepPlan& plan, const StatisticsTable& table,
                   FunctionRef<void(std::string_view)> write) {
    std::vector<std::string> titles = plan.columns();
    const std::size_t seed_column = std::ranges::find(titles, seed_path) - titles.begin();
    std::ranges::transform(titles, titles.begin(), formats::csv_cell);
    std::string line = without_seed(titles, seed_column) + "runs";
    for (const std::string& name : table.names()) {
        for (const char* suffix : summary_suffixes) line += ',' + formats::csv_cell(name + suffix);
    }
    write(line + '\n');

    const std::vector<std::pair<int, int>> runs = runs_by_combination(plan, seed_column);
    for (auto first = runs.begin(), end = first; first != runs.end(); first = end) {
        end = std::find_if(first, runs.end(), [&](const auto& run) { return run.first != first->first; });
        line = without_seed(plan.cells(first->first), seed_column) + std::to_string(end - first);
        for (std::size_t column = 0; column < table.names().size(); ++column) {
            std::vector<double> values(end - first);
            std::transform(first, end, values.begin(),
                           [&](const auto& run) { return table.at(run.second, column); });
            line += summary_cells(std::move(values));
        }
        write(line + '\n');
    }
}

}  // namespace sim::batch
