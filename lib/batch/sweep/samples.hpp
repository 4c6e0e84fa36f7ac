// The distributions of --vary, and the Latin hypercube that --samples draws from them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace sim::batch {

class SampledRange {
public:
    /// Reads `uniform:A:B`, `loguniform:A:B` or `normal:MEAN:DEVIATION`, and gives none for other kinds of
    /// values. Throws InputError, whose message starts with `origin`.
    static std::optional<SampledRange> parse(const std::string& text, const std::string& origin);

    /// From now on gives whole numbers, of which both ends are two. Throws InputError if there is none.
    void make_whole();
    bool is_whole() const { return is_whole_; }

    /// The value below which this share of the distribution lies.
    double quantile(double share) const;

private:
    enum class Kind { uniform, loguniform, normal };

    Kind kind_ = Kind::uniform;
    double first_ = 0, second_ = 0;
    bool is_whole_ = false;
    std::string origin_;
};

/// One coordinate of a Latin hypercube (McKay, Beckman and Conover 1979): a number in each of `count` equal
/// parts of (0, 1), in random order. It depends on `name` and `count` alone.
std::vector<double> stratified_shares(const std::string& name, int count);

}  // namespace sim::batch
