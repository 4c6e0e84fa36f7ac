// The numbers of a sweep's results: a row for each run, under the union of the runs' statistics.
#pragma once

#include <deque>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace sim::batch {

/// Takes eight bytes for each cell, and little else.
class StatisticsTable {
public:
    void add_row() { ++row_count_; }
    /// Fills a cell of the last row. Columns come in the order in which they are first named.
    void set(const std::string& name, double value) {
        const auto [place, is_new] = places_.try_emplace(name, names_.size());
        if (is_new) {
            names_.push_back(name);
            columns_.emplace_back();
        }
        std::deque<double>& column = columns_[place->second];
        column.resize(row_count_, empty);
        column.back() = value;
    }

    void remove_first_column() {
        places_.erase(names_.front());
        for (auto& [name, place] : places_) --place;
        names_.erase(names_.begin());
        columns_.pop_front();
    }

    const std::vector<std::string>& names() const { return names_; }
    /// NaN for an empty cell.
    double at(std::size_t row, std::size_t column) const {
        return row < columns_[column].size() ? columns_[column][row] : empty;
    }

    static constexpr double empty = std::numeric_limits<double>::quiet_NaN();

private:
    std::size_t row_count_ = 0;
    std::vector<std::string> names_;
    std::map<std::string, std::size_t> places_;
    std::deque<std::deque<double>> columns_;  ///< which grow without a second copy
};

}  // namespace sim::batch
