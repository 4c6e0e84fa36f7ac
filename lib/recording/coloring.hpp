// Which colour each object, or each of its rows, has. The answer is the same at every frame of a run.
#pragma once

#include <set>

#include "recording/color.hpp"
#include "recording/recording.hpp"

namespace sim::recording {

struct ValueRange {
    double low = infinity;
    double high = -infinity;
};

/// The colour scale, from low at 0 to high at 1.
Color ramp_color(double fraction);
/// The scale of density, likewise.
Color heat_color(double fraction);

/// What the colours mean: a ramp over `range` if there is one, and else the `swatches`.
struct Legend {
    struct Swatch {
        std::string label;
        Color color;
    };

    std::string title;
    std::optional<ValueRange> range;
    std::vector<Swatch> swatches;
    Color (*ramp)(double fraction) = ramp_color;
};

/// The colour of an object or a group, by its turn.
Color series_color(std::size_t index);

class Coloring {
public:
    /// With a `column`, its values decide the colours; `range` is then that of the ramp.
    explicit Coloring(std::optional<std::string> column = {}, std::optional<ValueRange> range = {})
        : column_(std::move(column)), fixed_range_(range) {}

    bool needs_table(const RecordedObject& object) const;

    /// Learns all objects, shown or not, so that each keeps its colour whichever are left out.
    void observe(const Recording& run);
    /// Learns the values or labels in a frame's table.
    void observe(const formats::Table& table);

    /// Throws InputError if the column asked for was never observed.
    void require_column() const;

    Color object_color(const RecordedObject& object) const;

    /// Whether a column was asked for, and the table has it.
    bool goes_by_column(const formats::Table& table) const;

    /// One for the whole object, or one for each row. `copies` is the number of its poses or strands.
    std::vector<Color> colors(const RecordedObject& object, const formats::Table& table,
                              std::size_t copies) const;

    /// The texts that colours stand for, if there are several. Past the length of the palette, colours
    /// repeat.
    std::vector<Legend::Swatch> groups() const;
    Legend legend() const;

private:
    std::optional<formats::Table::Column> deciding_column(const formats::Table& table) const;
    Color label_color(const std::string& label) const;

    std::optional<std::string> column_;
    std::optional<ValueRange> fixed_range_;
    ValueRange range_;
    bool column_found_ = false;
    std::set<std::string> actors_, labels_, columns_seen_;
};

}  // namespace sim::recording
