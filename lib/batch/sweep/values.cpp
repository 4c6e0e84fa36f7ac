#include "batch/sweep/values.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "batch/sweep/samples.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "formats/run/frame_csv.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/core/text.hpp"
#include "kernels/math/functions.hpp"
#include "scene/keys/source.hpp"

namespace sim::batch {
namespace {

using formats::Json;
using formats::json_number;

/// The short decimal that `value` misses by rounding error alone, so that lin:0:0.8:5 has 0.6 in it and
/// equals `--set ...=0.6`.
double without_rounding_error(double value, double error) {
    constexpr int short_digits = 12;
    if (std::abs(value) <= error) return 0;
    const double decimal = formats::exact_number(text_of(value, short_digits)).value_or(value);
    return std::abs(decimal - value) <= error ? decimal : value;
}

class ValueList {
public:
    ValueList(const std::string& origin, int runs_each) : origin_(origin), runs_each_(runs_each) {}

    void add(const std::string& item) {
        if (item.empty()) throw mistake("a value is empty");
        if (item.starts_with("lin:") || item.starts_with("log:"))
            return add_spaced(formats::split_list(item, ':'));
        if (SampledRange::parse(item, origin_))
            throw mistake("a distribution cannot be one value among others");
        const std::size_t dots = item.find("..");
        if (dots != item.npos) {
            const auto first = formats::parse_number(item.substr(0, dots), false);
            const auto last = formats::parse_number(item.substr(dots + 2), false);
            if (first && last) return add_whole_numbers(*first, *last);
        }
        // This takes numbers that JSON lacks, such as .5.
        const std::optional<double> number = formats::parse_number(item, false);
        values.push_back(number ? json_number(*number) : scene::value_as_json(item));
    }

    std::vector<std::string> values;

private:
    InputError mistake(const std::string& cause) const { return InputError(origin_ + ": " + cause); }

    int checked_count(double count) const {
        check_run_count((count + static_cast<double>(values.size())) * runs_each_, origin_);
        return static_cast<int>(count);
    }

    void add_whole_numbers(double first, double last) {
        if (first != std::floor(first) || last != std::floor(last)) {
            throw mistake("A..B takes whole numbers; for others use lin:FIRST:LAST:COUNT");
        }
        const int count = checked_count(std::abs(last - first) + 1);
        for (int index = 0; index < count; ++index)
            values.push_back(json_number(first + (last < first ? -index : index)));
    }

    void add_spaced(const std::vector<std::string>& parts) {
        const auto number = [&](std::size_t index) {
            const auto value = parts.size() == 4 ? formats::parse_number(parts[index], false) : std::nullopt;
            if (!value) throw mistake("expected " + parts[0] + ":FIRST:LAST:COUNT");
            return *value;
        };
        const double first = number(1), last = number(2), wanted = number(3);
        if (wanted != std::floor(wanted) || wanted < (first == last ? 1 : 2)) {
            throw mistake("the count includes both ends, so it is a whole number of at least 2");
        }
        const bool is_linear = parts[0] == "lin";
        if (!is_linear && !(first > 0 && last > 0) && !(first < 0 && last < 0)) {
            throw mistake("the ends of a log range have one sign, and neither is 0");
        }
        const int steps = checked_count(wanted) - 1;
        values.push_back(json_number(first));
        for (int index = 1; index < steps; ++index) {
            const double share = static_cast<double>(index) / steps;
            values.push_back(
                json_number(is_linear ? linear(first, last, share) : geometric(first, last, share)));
        }
        if (steps > 0) values.push_back(json_number(last));
    }

    static constexpr double few_roundings = 4 * std::numeric_limits<double>::epsilon();

    static double linear(double first, double last, double share) {
        return without_rounding_error(first * (1 - share) + last * share,
                                      few_roundings * std::max(std::abs(first), std::abs(last)));
    }

    static double geometric(double first, double last, double share) {
        const double from = math::log(std::abs(first)), to = math::log(std::abs(last));
        const double size = math::exp(from * (1 - share) + to * share);
        const double error = few_roundings * size * (1 + std::max(std::abs(from), std::abs(to)));
        return std::copysign(without_rounding_error(size, error), first);
    }

    const std::string& origin_;
    int runs_each_;
};

}  // namespace

void check_run_count(double count, const std::string& origin) {
    if (count <= limits::most_runs) return;
    throw InputError(origin + ": a sweep has at most " + std::to_string(limits::most_runs) + " runs");
}

std::vector<std::string> parse_values(const std::string& text, const std::string& origin, int runs_each) {
    if (text.find_first_of("[{\"") == text.npos) {
        ValueList list(origin, runs_each);
        for (const std::string& item : formats::split_list(text, ',')) list.add(item);
        return std::move(list.values);
    }
    std::string json = scene::value_as_json(text);
    if (!json.starts_with('[')) json = scene::value_as_json('[' + text + ']');
    if (!json.starts_with('[')) throw InputError(origin + ": the values are not valid JSON");
    std::vector<std::string> values;
    for (const Json& value : formats::parse_json(json, origin))
        values.push_back(formats::format_compact_json(value));
    if (values.empty()) throw InputError(origin + ": there are no values");
    return values;
}

std::string csv_cell_of_value(const std::string& json) {
    const Json value = formats::parse_json(json, "");
    if (value.is_number()) return formats::number_text(value.get<double>());
    return formats::csv_cell(value.is_string() ? value.get<std::string>() : json);
}

}  // namespace sim::batch
