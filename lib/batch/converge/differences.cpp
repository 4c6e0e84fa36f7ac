#include "batch/converge/differences.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>

namespace sim::batch {
namespace {

struct RowPair {
    std::size_t a, b;
    double sign = 1;  ///< that brings b's quaternion nearer to a's
};

std::vector<RowPair> rows_with_the_same_id(const formats::Table& a, const formats::Table& b) {
    std::vector<RowPair> pairs;
    for (std::size_t in_a = 0, in_b = 0; in_a < a.row_count() && in_b < b.row_count();) {
        const std::uint64_t of_a = a.id(in_a), of_b = b.id(in_b);
        if (of_a == of_b) pairs.push_back({in_a, in_b});
        if (of_a <= of_b) ++in_a;
        if (of_b <= of_a) ++in_b;
    }
    return pairs;
}

void align_quaternions(const formats::Table& a, const formats::Table& b, std::span<RowPair> pairs) {
    std::vector<double> products(pairs.size());
    for (std::size_t column = 0; column < a.columns.size(); ++column) {
        if (family_of(a.columns[column].name) != rotation_family) continue;
        for (std::size_t index = 0; index < pairs.size(); ++index)
            products[index] +=
                a.columns[column].values[pairs[index].a] * b.columns[column].values[pairs[index].b];
    }
    for (std::size_t index = 0; index < pairs.size(); ++index)
        pairs[index].sign = products[index] < 0 ? -1 : 1;
}

}  // namespace

std::string family_of(const std::string& column) {
    const std::string stem = column.substr(0, column.size() - 1);
    if (stem == "q") return std::string(rotation_family);
    if (column.find_last_of("xyz") != stem.size() || (stem.size() > 1 && !stem.ends_with('_'))) return column;
    return stem.empty() ? std::string(position_family) : stem;
}

formats::Table as_table(std::span<const formats::Statistic> statistics) {
    formats::Table table;
    for (const auto& [name, value] : statistics)
        table.columns.push_back({name, {value.value_or(std::numeric_limits<double>::quiet_NaN())}});
    return table;
}

formats::Table deciles_of(formats::Table table) {
    constexpr std::size_t parts = 10;
    const std::size_t rows = table.row_count();
    formats::Table deciles;
    for (formats::Table::Column& column : table.columns) {
        deciles.add(column.name, rows > 0 ? parts - 1 : 0, [&](std::size_t decile) {
            const auto found =
                column.values.begin() + static_cast<std::ptrdiff_t>((decile + 1) * rows / parts);
            std::ranges::nth_element(column.values, found);
            return *found;
        });
    }
    return deciles;
}

Differences largest_differences(const formats::Table& a, const formats::Table& b,
                                const std::map<std::string, double>& periods) {
    assert(a.columns.size() == b.columns.size());
    std::vector<RowPair> pairs = rows_with_the_same_id(a, b);
    align_quaternions(a, b, pairs);
    Differences largest(a.columns.size());
    for (std::size_t index = 0; index < largest.size(); ++index) {
        const formats::Table::Column &of_a = a.columns[index], &of_b = b.columns[index];
        const bool is_of_quaternion = family_of(of_a.name) == rotation_family;
        const auto period = periods.find(of_a.name);
        for (const RowPair& pair : pairs) {
            double difference =
                of_a.values[pair.a] - of_b.values[pair.b] * (is_of_quaternion ? pair.sign : 1);
            if (period != periods.end()) difference = std::remainder(difference, period->second);
            if (std::isfinite(difference))
                largest[index] = std::max(largest[index].value_or(0), std::abs(difference));
        }
    }
    return largest;
}

std::size_t count_unmatched_rows(std::span<const formats::Table* const> tables) {
    std::vector<std::uint64_t> ids;
    for (const formats::Table* table : tables) {
        const auto sorted = std::ssize(ids);
        for (std::size_t row = 0; row < table->row_count(); ++row) ids.push_back(table->id(row));
        std::ranges::inplace_merge(ids, ids.begin() + sorted);
    }
    std::size_t unmatched = 0;
    for (auto first = ids.begin(), end = first; first != ids.end(); first = end) {
        end = std::find_if(first, ids.end(), [&](std::uint64_t id) { return id != *first; });
        if (end - first < std::ssize(tables)) ++unmatched;
    }
    return unmatched;
}

}  // namespace sim::batch
