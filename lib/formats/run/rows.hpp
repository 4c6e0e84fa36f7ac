// The tables that sim writes, read back a row at a time and exactly.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sim::formats {

struct RowCell {
    std::optional<double> number;  ///< none for text, and for an empty cell
    std::string text;              ///< a CSV's numbers have theirs too
};

using Row = std::vector<RowCell>;

/// Throws InputError for a file that is missing or damaged.
class RowReader {
public:
    virtual ~RowReader() = default;

    const std::vector<std::string>& columns() const { return columns_; }
    /// Fills in a cell for each column. Returns false after the last row.
    virtual bool next(Row& row) = 0;
    /// Tells, once all is read, whether the last line lacks its end, so that its last cell may have lost
    /// digits.
    virtual bool ends_abruptly() const { return false; }

protected:
    std::vector<std::string> columns_;
};

/// Reads a file that ends in .npy as such, and any other as CSV.
std::unique_ptr<RowReader> open_rows(const std::filesystem::path& path);

}  // namespace sim::formats
