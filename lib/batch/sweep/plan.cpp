#include "batch/sweep/plan.hpp"

#include <algorithm>
#include <cmath>

#include "batch/sweep/values.hpp"
#include "formats/core/csv_cell.hpp"
#include "formats/core/csv_reader.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "formats/file.hpp"
#include "kernels/core/limits.hpp"

namespace sim::batch {
namespace {

constexpr const char* label_column = "label";

std::string value_of_cell(const std::string& cell, bool decimal_commas) {
    if (cell.empty()) return "";
    if (const std::optional<double> number = formats::parse_number(cell, decimal_commas))
        return formats::json_number(*number);
    return scene::value_as_json(cell);
}

}  // namespace

SweepPlan::SweepPlan(const std::vector<AxisFlag>& flags, std::optional<int> samples) {
    if (flags.empty()) throw InputError("a sweep needs --vary PATH=VALUES or --table FILE.csv");
    for (const auto& [kind, text] : flags)
        kind == AxisFlag::Kind::vary ? read_vary(text, samples) : read_table(text);
    if (samples && !sampled_axis_) {
        throw InputError(
            "--samples: needs a --vary with uniform:A:B, loguniform:A:B or normal:MEAN:DEVIATION to draw "
            "from");
    }
}

void SweepPlan::read_vary(const std::string& assignment, std::optional<int> samples) {
    const std::size_t equals = assignment.find('=');
    const std::string origin = "--vary " + assignment, path = assignment.substr(0, equals);
    formats::require_utf8_argument(origin);
    if (equals == assignment.npos) throw InputError(origin + ": expected PATH=VALUES, as in seed=0..9");
    Column& column = add_column(path, origin);
    column.range = SampledRange::parse(assignment.substr(equals + 1), origin);
    if (!column.range) {
        column.values = parse_values(assignment.substr(equals + 1), origin, run_count_);
        column.axis = add_axis({column.values.size()}, origin);
        return;
    }
    if (!samples) throw InputError(origin + ": a distribution needs --samples N, the number of runs to draw");
    if (!sampled_axis_)
        sampled_axis_ =
            add_axis({static_cast<std::size_t>(*samples)}, "--samples " + std::to_string(*samples));
    column.axis = *sampled_axis_;
    column.shares = stratified_shares(path, *samples);
}

void SweepPlan::read_table(const std::string& file) {
    const std::string text = formats::decode_text(formats::read_input(file, limits::most_scene_bytes), file);
    const formats::TextTable table = formats::parse_csv(text, file, limits::most_runs);
    const std::string origin = file + ':' + std::to_string(table.header_line);
    if (table.rows.empty()) throw InputError(origin + ": there is no row under the header");
    Axis axis{.size = table.rows.size(), .table = file};
    for (const formats::TextTable::Row& row : table.rows) axis.lines.push_back(row.line);
    for (std::size_t index = 0; index < table.header.size(); ++index) {
        if (formats::in_lower_case(table.header[index]) == label_column) {
            if (!axis.labels.empty()) throw InputError(origin + ": there are two columns of labels");
            for (const formats::TextTable::Row& row : table.rows) axis.labels.push_back(row.cells[index]);
            continue;
        }
        Column& column = add_column(table.header[index], origin);
        column.axis = axes_.size();
        for (const formats::TextTable::Row& row : table.rows)
            column.values.push_back(value_of_cell(row.cells[index], table.decimal_commas));
    }
    add_axis(std::move(axis), file);
}

std::size_t SweepPlan::add_axis(Axis axis, const std::string& origin) {
    check_run_count(static_cast<double>(axis.size) * run_count_, origin);
    run_count_ *= static_cast<int>(axis.size);
    for (Axis& slower : axes_) slower.stride *= axis.size;
    axes_.push_back(std::move(axis));
    return axes_.size() - 1;
}

SweepPlan::Column& SweepPlan::add_column(const std::string& path, const std::string& origin) {
    if (std::ranges::count(formats::split_list(path, '.'), "") > 0)
        throw InputError(origin + ": " + formats::excerpt(path) + " is not a path such as gravity.1");
    if (std::ranges::count(columns_, path, &Column::path) > 0)
        throw InputError(origin + ": " + path + " is varied twice");
    const auto within =
        std::ranges::find_if(columns_, [&](const Column& each) { return each.path.starts_with(path + '.'); });
    if (within != columns_.end())
        throw InputError(origin + ": " + path + " would replace " + within->path +
                         ", which is varied too; give it first");
    return columns_.emplace_back(Column{path});
}

bool SweepPlan::make_whole(const std::string& path) {
    const auto column = std::ranges::find(columns_, path, &Column::path);
    if (column == columns_.end()) return false;
    std::optional<SampledRange>& range = column->range;
    if (!range || range->is_whole()) return false;
    range->make_whole();
    return true;
}

std::string SweepPlan::Column::value(std::size_t choice) const {
    return range ? formats::json_number(range->quantile(shares[choice])) : values[choice];
}

bool SweepPlan::has_labels() const {
    return std::ranges::any_of(axes_, [](const Axis& axis) { return !axis.labels.empty(); });
}

std::string SweepPlan::label(int run) const {
    std::string text;
    for (const Axis& axis : axes_) {
        if (axis.labels.empty() || axis.labels[axis.choice(run)].empty()) continue;
        text += (text.empty() ? "" : " ") + axis.labels[axis.choice(run)];
    }
    return text;
}

std::vector<std::string> SweepPlan::columns() const {
    std::vector<std::string> names(columns_.size());
    std::ranges::transform(columns_, names.begin(), &Column::path);
    if (has_labels()) names.emplace_back(label_column);
    return names;
}

std::vector<std::string> SweepPlan::cells(int run) const {
    std::vector<std::string> all;
    for (const Column& column : columns_) {
        const std::string value = column.value(axes_[column.axis].choice(run));
        all.push_back(value.empty() ? "" : csv_cell_of_value(value));
    }
    if (has_labels()) all.push_back(formats::csv_cell(label(run)));
    return all;
}

std::vector<scene::Override> SweepPlan::overrides(int run) const {
    std::vector<scene::Override> all;
    for (const Column& column : columns_) {
        const Axis& axis = axes_[column.axis];
        const std::string value = column.value(axis.choice(run));
        if (value.empty()) continue;
        all.push_back({column.path, value,
                       axis.table.empty() ? "--vary " + column.path + '=' + value
                                          : axis.table + ':' + std::to_string(axis.lines[axis.choice(run)])});
    }
    return all;
}

std::string SweepPlan::title(int run) const {
    std::vector<std::string> parts;
    if (const std::string name = label(run); !name.empty()) parts.push_back(formats::excerpt(name));
    for (const scene::Override& change : overrides(run)) parts.push_back(change.path + '=' + change.value);
    return "run " + std::to_string(run) + (parts.empty() ? "" : " (" + formats::listed(parts) + ')');
}

Shard parse_shard(const std::string& text) {
    const std::vector<std::string> parts = formats::split_list(text, '/');
    const auto whole_number = [&](const std::string& part) {
        const double number = formats::parse_number(part, false).value_or(-1);
        return number >= 0 && number <= limits::most_runs && number == std::floor(number)
                   ? static_cast<int>(number)
                   : -1;
    };
    const Shard shard{whole_number(parts.front()), whole_number(parts.back())};
    if (parts.size() == 2 && shard.index >= 0 && shard.index < shard.count) return shard;
    throw InputError("--shard " + text + ": expected I/N with I from 0 to N - 1, as in 0/4");
}

}  // namespace sim::batch
