// The runs of a sweep: the product of its --vary and --table flags.
#pragma once

#include <string>
#include <vector>

#include "scene/keys/source.hpp"

namespace sim::batch {

struct AxisFlag {
    enum class Kind { vary, table };
    Kind kind = Kind::vary;
    std::string text;  ///< PATH=VALUES, or the table's file
};

class SweepPlan {
public:
    /// The last axis changes fastest. Throws InputError.
    explicit SweepPlan(const std::vector<AxisFlag>& flags);

    int run_count() const { return run_count_; }
    const std::vector<std::string>& paths() const { return paths_; }
    /// One for each of `paths`.
    std::vector<scene::Override> overrides(int run) const;
    /// "run 3 (gravity.1=-1.62, seed=4)"
    std::string title(int run) const;

private:
    struct Axis {
        std::vector<std::string> paths;
        std::vector<std::string> values;  ///< as JSON text; for each choice, one for each path
        std::string table;                ///< its file; empty for --vary
        std::vector<std::size_t> lines;   ///< of the choices in that file

        std::size_t size() const { return values.size() / paths.size(); }
    };

    Axis read_vary(const std::string& assignment);
    Axis read_table(const std::string& file);
    void add_path(const std::string& path, const std::string& origin);

    std::vector<Axis> axes_;
    std::vector<std::string> paths_;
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
