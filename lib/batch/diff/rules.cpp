#include "batch/diff/rules.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"

namespace sim::batch {
namespace {

bool glob_matches(const std::string& pattern, const std::string& name, UsedPatterns& used) {
    if (fnmatch(pattern.c_str(), name.c_str(), FNM_LEADING_DIR) != 0) return false;
    used.insert(pattern);
    return true;
}

}  // namespace

DiffRules::Rule DiffRules::parse_rule(const std::string& flag, const std::string& text) {
    const std::size_t equals = text.rfind('=');
    const bool has_pattern = equals != text.npos;
    const double value = formats::parse_number(text.substr(has_pattern ? equals + 1 : 0), false).value_or(-1);
    if (value < 0 || equals == 0) {
        throw InputError(flag + ' ' + text + ": expected a number of at least 0, or OBJECT.COLUMN=NUMBER");
    }
    return {has_pattern ? text.substr(0, equals) : "", value};
}

void DiffRules::append(const DiffRules& later) {
    absolute_.insert(absolute_.end(), later.absolute_.begin(), later.absolute_.end());
    relative_.insert(relative_.end(), later.relative_.begin(), later.relative_.end());
    ignored_.insert(ignored_.end(), later.ignored_.begin(), later.ignored_.end());
    subset = subset || later.subset;
}

bool DiffRules::is_exact() const {
    const auto is_zero = [](const Rule& rule) { return rule.value == 0; };
    return !subset && ignored_.empty() && std::ranges::all_of(absolute_, is_zero) &&
           std::ranges::all_of(relative_, is_zero);
}

Tolerance DiffRules::tolerance(const std::string& object, const std::string& column,
                               UsedPatterns& used) const {
    const std::string quantity = object + '.' + column;
    const auto last_match = [&](const std::vector<Rule>& rules) {
        double found = 0;
        for (const auto& [pattern, value] : rules) {
            if (pattern.empty() || glob_matches(pattern, quantity, used) ||
                glob_matches(pattern, object, used)) {
                found = value;
            }
        }
        return found;
    };
    return {last_match(absolute_), last_match(relative_)};
}

bool DiffRules::ignores_column(const std::string& object, const std::string& column,
                               UsedPatterns& used) const {
    return ignores(object + '.' + column, used) || ignores(object, used);
}

bool DiffRules::ignores(const std::string& name, UsedPatterns& used) const {
    bool is_ignored = false;
    for (const std::string& pattern : ignored_) is_ignored = glob_matches(pattern, name, used) || is_ignored;
    return is_ignored;
}

std::vector<std::string> DiffRules::patterns_not_among(const UsedPatterns& used) const {
    std::vector<std::string> patterns = ignored_;
    for (const std::vector<Rule>* rules : {&absolute_, &relative_}) {
        for (const Rule& rule : *rules) patterns.push_back(rule.pattern);
    }
    std::erase_if(patterns,
                  [&](const std::string& pattern) { return pattern.empty() || used.contains(pattern); });
    return patterns;
}

}  // namespace sim::batch
