// A table that is read by the names of its columns. Its functions throw InputError, naming the file and line.
#pragma once

#include <optional>

#include "formats/assets/csv_reader.hpp"

namespace sim::formats {

/// The same for each way to type a column's name: goal_x, Goal X and goalX.
std::string column_key(std::string_view title);

class TableCells {
public:
    /// `text` comes from decode_text. Fails if there are no rows.
    TableCells(std::string_view text, std::string file,
               std::size_t most_rows = std::numeric_limits<int>::max());

    const std::vector<std::string>& header() const { return table_.header; }
    std::size_t header_line() const { return table_.header_line; }
    const std::vector<TextTable::Row>& rows() const { return table_.rows; }

    /// By column_key.
    std::optional<std::size_t> find(std::string_view name) const;
    std::size_t require(std::string_view name) const;
    double number(const TextTable::Row& row, std::size_t column) const;

    [[noreturn]] void fail(std::size_t line, const std::string& cause) const;
    [[noreturn]] void fail_at_header(const std::string& cause) const { fail(header_line(), cause); }

private:
    std::string file_;
    TextTable table_;
};

}  // namespace sim::formats
