#include "formats/assets/table_cells.hpp"

#include "formats/errors.hpp"
#include "formats/number_text.hpp"
#include "formats/text.hpp"

namespace sim::formats {

std::string column_key(std::string_view title) {
    std::string key = in_lower_case(title);
    std::erase_if(key, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    return key;
}

TableCells::TableCells(std::string_view text, std::string file, std::size_t most_rows)
    : file_(std::move(file)), table_(parse_csv(text, file_, most_rows)) {
    if (rows().empty()) fail_at_header("the table has no rows");
}

std::optional<std::size_t> TableCells::find(std::string_view name) const {
    std::optional<std::size_t> found;
    for (std::size_t column = 0; column < header().size(); ++column) {
        if (column_key(header()[column]) != column_key(name)) continue;
        if (found) fail_at_header("there are two columns " + std::string(name));
        found = column;
    }
    return found;
}

std::size_t TableCells::require(std::string_view name) const {
    const std::optional<std::size_t> column = find(name);
    if (!column) fail_at_header("the column " + std::string(name) + " is missing");
    return *column;
}

double TableCells::number(const TextTable::Row& row, std::size_t column) const {
    const std::optional<double> value = parse_number(row.cells[column], table_.decimal_commas);
    if (!value) fail(row.line, header()[column] + ": expected a number, not " + excerpt(row.cells[column]));
    return *value;
}

void TableCells::fail(std::size_t line, const std::string& cause) const {
    throw InputError(file_, line, cause);
}

}  // namespace sim::formats
