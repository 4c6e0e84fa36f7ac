// What a diff compares, and how closely.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace sim::batch {

/// Two numbers agree when |a − b| ≤ absolute + relative · max(|a|, |b|).
struct Tolerance {
    double absolute = 0;
    double relative = 0;
};

/// The patterns that have matched something.
using UsedPatterns = std::set<std::string>;

class DiffRules {
public:
    /// Each takes `X` or `PATTERN=X`, where the pattern is a glob of OBJECT.COLUMN or of OBJECT. The last
    /// match wins. Throws InputError.
    void add_absolute(const std::string& text) { absolute_.push_back(parse_rule("--atol", text)); }
    void add_relative(const std::string& text) { relative_.push_back(parse_rule("--rtol", text)); }
    /// A glob of OBJECT.COLUMN, of OBJECT, or of a path within the folder.
    void add_ignored(const std::string& pattern) { ignored_.push_back(pattern); }

    /// Adds rules that win over these.
    void append(const DiffRules& later);

    bool subset = false;  ///< only what A holds is compared

    /// Whether there is no tolerance, nothing is ignored, and A is no subset.
    bool is_exact() const;
    Tolerance tolerance(const std::string& object, const std::string& column, UsedPatterns& used) const;
    bool ignores_column(const std::string& object, const std::string& column, UsedPatterns& used) const;
    /// `name` is an object's name or a path, and a pattern that matches a folder ignores all within it.
    bool ignores(const std::string& name, UsedPatterns& used) const;

    /// Most likely mistyped.
    std::vector<std::string> patterns_not_among(const UsedPatterns& used) const;

private:
    struct Rule {
        std::string pattern;  ///< empty for everything
        double value;
    };

    static Rule parse_rule(const std::string& flag, const std::string& text);

    std::vector<Rule> absolute_, relative_;
    std::vector<std::string> ignored_;
};

}  // namespace sim::batch
