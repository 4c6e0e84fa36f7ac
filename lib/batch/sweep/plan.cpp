#include "batch/sweep/plan.hpp"

#include <algorithm>
#include <cmath>

#include "batch/scene_flags.hpp"
#include "batch/sweep/values.hpp"
#include "formats/csv_reader.hpp"
#include "formats/errors.hpp"
#include "formats/file.hpp"
#include "formats/text.hpp"

namespace sim::batch {
namespace {

using Choices = std::vector<std::vector<scene::Override>>;

void require_path(const std::string& path, const std::string& origin) {
    if (std::ranges::count(split_list(path, '.'), "") == 0) return;
    throw InputError(origin + ": " + formats::excerpt(path) + " is not a path such as gravity.1");
}

Choices choices_of_vary(const std::string& assignment) {
    const std::size_t equals = assignment.find('=');
    const std::string origin = "--vary " + assignment, path = assignment.substr(0, equals);
    if (equals == assignment.npos) throw InputError(origin + ": expected PATH=VALUES, as in seed=0..9");
    require_path(path, origin);
    Choices choices;
    for (const formats::Json& value : parse_values(assignment.substr(equals + 1), origin)) {
        choices.push_back({{path, value, "--vary " + path + '=' + formats::format_compact_json(value)}});
    }
    return choices;
}

formats::Json value_of_cell(const std::string& cell, bool decimal_commas) {
    if (const std::optional<double> number = formats::parse_number(cell, decimal_commas)) return *number;
    if (cell == "TRUE" || cell == "True") return true;  // as spreadsheets and pandas write them
    if (cell == "FALSE" || cell == "False") return false;
    return scene::parse_value(cell);
}

Choices choices_of_table(const std::string& file) {
    const formats::TextTable table =
        formats::parse_csv(formats::decode_text(formats::read_file(file), file), file);
    for (const std::string& path : table.header)
        require_path(path, file + ':' + std::to_string(table.header_line));
    if (table.rows.empty()) throw InputError(file, table.header_line, "there is no row under the header");
    Choices choices;
    for (const formats::TextTable::Row& row : table.rows) {
        std::vector<scene::Override>& overrides = choices.emplace_back();
        for (std::size_t column = 0; column < table.header.size(); ++column) {
            const std::string& path = table.header[column];
            if (row.cells[column].empty()) throw InputError(file, row.line, path + " has no value");
            overrides.push_back({path, value_of_cell(row.cells[column], table.decimal_commas),
                                 file + ':' + std::to_string(row.line)});
        }
    }
    return choices;
}

}  // namespace

SweepPlan::SweepPlan(const std::vector<AxisFlag>& flags) {
    if (flags.empty()) throw InputError("a sweep needs --vary PATH=VALUES or --table FILE.csv");
    for (const auto& [kind, text] : flags) {
        const Axis& axis =
            axes_.emplace_back(kind == AxisFlag::Kind::vary ? choices_of_vary(text) : choices_of_table(text));
        if (axis.size() > static_cast<std::size_t>(most_runs / run_count_)) {
            throw InputError(text + ": a sweep has at most " + std::to_string(most_runs) + " runs");
        }
        run_count_ *= static_cast<int>(axis.size());
        for (const scene::Override& change : axis.front()) {
            if (std::ranges::count(paths_, change.path) > 0) {
                throw InputError(change.origin + ": " + change.path + " is varied twice");
            }
            paths_.push_back(change.path);
        }
    }
}

std::vector<scene::Override> SweepPlan::overrides(int run) const {
    std::vector<scene::Override> all;
    std::size_t stride = run_count_;
    for (const Axis& axis : axes_) {
        stride /= axis.size();
        const std::vector<scene::Override>& choice = axis[run / stride % axis.size()];
        all.insert(all.end(), choice.begin(), choice.end());
    }
    return all;
}

std::string SweepPlan::title(int run) const {
    std::string values;
    for (const scene::Override& change : overrides(run)) {
        values +=
            (values.empty() ? "" : ", ") + change.path + '=' + formats::format_compact_json(change.value);
    }
    return "run " + std::to_string(run) + " (" + values + ')';
}

Shard parse_shard(const std::string& text) {
    const std::vector<std::string> parts = split_list(text, '/');
    const auto whole_number = [&](const std::string& part) {
        const double number = formats::parse_number(part, false).value_or(-1);
        return number >= 0 && number <= most_runs && number == std::floor(number) ? static_cast<int>(number)
                                                                                  : -1;
    };
    const Shard shard{whole_number(parts.front()), whole_number(parts.back())};
    if (parts.size() == 2 && shard.index >= 0 && shard.index < shard.count) return shard;
    throw InputError("--shard " + text + ": expected I/N with I from 0 to N - 1, as in 0/4");
}

}  // namespace sim::batch
