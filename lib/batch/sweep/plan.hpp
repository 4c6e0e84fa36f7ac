// The runs of a sweep: the product of its --vary and --table flags.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "batch/sweep/samples.hpp"
#include "scene/keys/source.hpp"

namespace sim::batch {

struct AxisFlag {
    enum class Kind { vary, table };
    Kind kind = Kind::vary;
    std::string text;  ///< PATH=VALUES, or the table's file
};

class SweepPlan {
public:
    /// The last axis changes fastest. All distributions form one axis of `samples` points, where the first of
    /// them stands. Throws InputError.
    explicit SweepPlan(const std::vector<AxisFlag>& flags, std::optional<int> samples = std::nullopt);

    /// If the path is sampled and its values have fractions, rounds them from now on and returns true. Throws
    /// InputError.
    bool make_whole(const std::string& path);
    bool has_samples() const { return sampled_axis_.has_value(); }

    int run_count() const { return run_count_; }
    /// The varied paths, and then `label` if a table has that column.
    std::vector<std::string> columns() const;
    /// One for each column, ready for a CSV file. A value that is left to the scene has an empty one.
    std::vector<std::string> cells(int run) const;
    std::vector<scene::Override> overrides(int run) const;
    /// As in: run 3 ("moon", gravity.1=-1.62, seed=4)
    std::string title(int run) const;

private:
    /// What one flag, or one column of a table, gives a path.
    struct Column {
        std::string path;
        std::size_t axis = 0;
        std::vector<std::string> values;  ///< for each choice, as JSON text; empty for a blank cell
        std::optional<SampledRange> range;
        std::vector<double> shares;  ///< of `range`, in place of the values

        std::string value(std::size_t choice) const;
    };

    struct Axis {
        std::size_t size = 0;
        std::size_t stride = 1;           ///< the runs from one choice to the next
        std::string table;                ///< its file; empty for --vary
        std::vector<std::size_t> lines;   ///< of the choices in that file
        std::vector<std::string> labels;  ///< of the choices, if the table has any

        std::size_t choice(int run) const { return run / stride % size; }
    };

    void read_vary(const std::string& assignment, std::optional<int> samples);
    void read_table(const std::string& file);
    /// Returns its index.
    std::size_t add_axis(Axis axis, const std::string& origin);
    Column& add_column(const std::string& path, const std::string& origin);
    bool has_labels() const;
    /// Those of all tables, with spaces between them.
    std::string label(int run) const;

    std::vector<Axis> axes_;
    std::vector<Column> columns_;
    std::optional<std::size_t> sampled_axis_;
    int run_count_ = 1;
};

/// The runs whose number is `index` modulo `count`.
struct Shard {
    int index = 0;
    int count = 1;

    bool includes(int run) const { return run % count == index; }
};

/// Reads "I/N". Throws InputError.
Shard parse_shard(const std::string& text);

}  // namespace sim::batch
