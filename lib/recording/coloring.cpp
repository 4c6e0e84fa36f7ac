#include "recording/coloring.hpp"

#include <algorithm>

#include "formats/core/errors.hpp"
#include "formats/core/text.hpp"
#include "recording/recording.hpp"
#include "recording/theme.hpp"

namespace sim::recording {
namespace {

/// An even sequence in [0, 1) without a period, so that the rows of a grid of bodies do not form stripes.
double scatter(std::size_t index) {
    const double turns = double(index) * (std::numbers::phi - 1);
    return turns - floor(turns);
}

template <const auto& Scale>
Color along_scale(double fraction) {
    static const auto stops = [] {
        std::array<Color, Scale.size()> colors;
        std::ranges::transform(Scale, colors.begin(), color_of);
        return colors;
    }();
    const double place = clamp(fraction, 0.0, 1.0) * (stops.size() - 1);
    const std::size_t below = min(std::size_t(place), stops.size() - 2);
    return mix(stops[below], stops[below + 1], float(place - double(below)));
}

}  // namespace

Color series_color(std::size_t index) { return color_of(theme::series[index % theme::series.size()]); }

Color ramp_color(double fraction) { return along_scale<theme::ramp>(fraction); }

Color heat_color(double fraction) { return along_scale<theme::heat>(fraction); }

bool Coloring::needs_table(const RecordedObject& object) const {
    if (object.presentation.form == Form::jointed) return false;  // its rows are joints, and its parts bones
    return !object.presentation.scenery && object.has_tables() && (column_ || object.presentation.on_floor);
}

std::optional<formats::Table::Column> Coloring::deciding_column(const formats::Table& table) const {
    for (const formats::Table::Column& column : table.columns) {
        // Unasked, text sorts the rows into groups.
        if (column_ ? column.name == *column_ : !column.labels.empty()) return column;
    }
    formats::Table derived;
    if (column_ == "id" && !table.columns.empty()) {
        derived.add("id", table.row_count(), [&](std::size_t row) { return double(table.id(row)); });
    } else if (column_ == "speed" && find_column(table, "vx") != nullptr) {
        const std::vector<Vec3> velocities = world_vectors(table, "v", false);
        derived.add("speed", velocities.size(), [&](std::size_t row) { return length(velocities[row]); });
    }
    if (derived.columns.empty()) return std::nullopt;
    return std::move(derived.columns.front());
}

void Coloring::observe(const Recording& run) {
    for (const RecordedObject& object : run.objects()) {
        if (!object.has_mesh() || object.presentation.scenery) continue;
        // All liquids share the first turn, whose blue would hide a body in water.
        actors_.insert(object.presentation.is_wet() ? "" : object.name);
    }
}

void Coloring::observe(const formats::Table& table) {
    for (const formats::Table::Column& column : table.columns) columns_seen_.insert(column.name);
    const std::optional<formats::Table::Column> column = deciding_column(table);
    if (!column) return;
    column_found_ = true;
    labels_.insert(column->labels.begin(), column->labels.end());
    if (!column->labels.empty()) return;
    for (const double value : column->values) {
        if (std::isfinite(value)) range_ = {min(range_.low, value), max(range_.high, value)};
    }
}

void Coloring::require_column() const {
    if (!column_ || column_found_) return;
    if (columns_seen_.empty())
        throw InputError(
            "--color needs the frames' tables of something other than colliders and skeletons; "
            "a run has them with --formats obj,csv");
    std::vector<std::string> names(columns_seen_.begin(), columns_seen_.end());
    names.emplace_back("id");
    if (columns_seen_.contains("vx")) names.emplace_back("speed");
    throw InputError("--color: no object has a column " + formats::excerpt(*column_) + "; there are " +
                     formats::listed(names));
}

Color Coloring::object_color(const RecordedObject& object) const {
    if (object.presentation.endless) return color_of(theme::plane);
    if (object.presentation.scenery || column_) return color_of(theme::scenery);
    if (object.presentation.color) return color_of_srgb(*object.presentation.color);
    if (object.presentation.is_wet()) return color_of(theme::water);
    return series_color(std::distance(actors_.begin(), actors_.find(object.name)));
}

Color Coloring::label_color(const std::string& label) const {
    return series_color(std::distance(labels_.begin(), labels_.find(label)));
}

bool Coloring::goes_by_column(const formats::Table& table) const { return column_ && deciding_column(table); }

std::vector<Color> Coloring::colors(const RecordedObject& object, const formats::Table& table,
                                    std::size_t copies) const {
    std::vector<Color> colors;
    // A lone group tells nothing apart, and would take the colour of another object.
    const bool by_rows = column_ || labels_.size() > 1;
    if (const auto column = by_rows ? deciding_column(table) : std::nullopt) {
        const ValueRange range = fixed_range_.value_or(range_);
        std::vector<Color> by_label;
        for (const std::string& label : column->labels) by_label.push_back(label_color(label));
        for (const double value : column->values) {
            const double fraction =
                range.high > range.low ? (value - range.low) / (range.high - range.low) : 0.5;
            colors.push_back(by_label.empty() ? ramp_color(fraction) : by_label[std::size_t(value)]);
        }
    } else if (copies > 1) {
        // Bodies that touch are told apart: by hue if the object has the palette to itself, and else by tint.
        // Strands are always told apart by tint, since the hues of thousands of hairs would mix to grey.
        constexpr double hues = 4, palest = 0.33;
        const bool by_hue = actors_.size() == 1 && !column_ && object.presentation.form != Form::strands;
        const Color own = object_color(object);
        for (std::size_t copy = 0; copy < copies; ++copy) {
            colors.push_back(by_hue ? series_color(std::size_t(scatter(copy) * hues))
                                    : paler(own, float(palest * scatter(copy))));
        }
    }
    if (colors.empty()) colors.push_back(object_color(object));
    return colors;
}

std::vector<Legend::Swatch> Coloring::groups() const {
    std::vector<Legend::Swatch> swatches;
    if (labels_.size() < 2) return swatches;
    for (const std::string& label : labels_) swatches.push_back({label, series_color(swatches.size())});
    return swatches;
}

Legend Coloring::legend() const {
    Legend legend{column_.value_or("")};
    if (range_.low <= range_.high) legend.range = fixed_range_.value_or(range_);
    // Past the length of the palette, colours repeat and a legend would mislead.
    if (labels_.size() <= theme::series.size()) legend.swatches = groups();
    return legend;
}

}  // namespace sim::recording
