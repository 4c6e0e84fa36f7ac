#include "batch/sweep/samples.hpp"

#include <algorithm>
#include <cassert>

#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"

namespace sim::batch {
namespace {

/// Newton's method on Marsaglia's series, Φ(x) = ½ + φ(x) (x + x³/3 + x⁵/(3·5) + ...), since the system's erf
/// may differ between machines. Φ is concave above 0, so the steps rise to the root and never pass it.
double standard_normal_quantile(double share) {
    constexpr double root_of_two_pi = 2.5066282746310002, smallest_step = 1e-9;
    const double wanted = abs(share - 0.5);
    double x = 0;
    for (double step = 1; step > smallest_step; x += step) {
        double series = 0;
        for (double term = x, odd = 1; series + term > series; odd += 2, term *= x * x / odd) series += term;
        step = wanted * root_of_two_pi * math::exp(x * x / 2) - series;
    }
    return share < 0.5 ? -x : x;
}

}  // namespace

std::optional<SampledRange> SampledRange::parse(const std::string& text, const std::string& origin) {
    constexpr std::string_view names[] = {"uniform", "loguniform", "normal"};
    const std::vector<std::string> parts = formats::split_list(text, ':');
    if (parts.size() < 2) return std::nullopt;
    const auto* const name = std::ranges::find(names, formats::in_lower_case(parts[0]));
    if (name == std::end(names)) return std::nullopt;

    SampledRange range;
    range.kind_ = static_cast<Kind>(name - names);
    range.origin_ = origin;
    const auto require = [&](bool condition, const std::string& cause) {
        if (!condition) throw InputError(origin + ": " + cause);
    };
    const bool is_normal = range.kind_ == Kind::normal;
    const auto first = formats::parse_number(parts[1], false),
               second = formats::parse_number(parts.back(), false);
    require(
        parts.size() == 3 && first && second,
        "expected " + std::string(*name) + (is_normal ? ":MEAN:DEVIATION" : ":A:B") + " and no other value");
    range.first_ = first.value_or(0);
    range.second_ = second.value_or(0);
    require(!is_normal || range.second_ > 0, "the deviation must be above 0");
    require(is_normal || range.first_ < range.second_, "the lower end comes first, and the two differ");
    require(range.kind_ != Kind::loguniform || range.first_ > 0 || range.second_ < 0,
            "the ends of a log range have one sign, and neither is 0");
    require(std::isfinite(abs(range.first_) + 10 * abs(range.second_)), "the numbers are too large");
    return range;
}

void SampledRange::make_whole() {
    is_whole_ = true;
    if (kind_ == Kind::normal) return;
    first_ = std::ceil(first_);
    second_ = std::floor(second_);
    if (first_ > second_)
        throw InputError(origin_ + ": this key takes whole numbers, and the range has none");
}

// A whole number stands for all that rounds to it, so that the ends get their full share.
double SampledRange::quantile(double share) const {
    assert(share > 0 && share < 1);
    const auto rounded = [&](double value) { return is_whole_ ? std::floor(value + 0.5) : value; };
    if (kind_ == Kind::normal) return rounded(first_ + second_ * standard_normal_quantile(share));
    const double margin = is_whole_ ? 0.5 : 0, low = first_ - margin, high = second_ + margin;
    const double value =
        kind_ == Kind::uniform
            ? mix(low, high, share)
            : std::copysign(math::exp(mix(math::log(abs(low)), math::log(abs(high)), share)), low);
    return clamp(rounded(value), first_, second_);
}

std::vector<double> stratified_shares(const std::string& name, int count) {
    constexpr double margin = 1e-3;  // of a part, so that no rounding takes a value into the next
    Random random = Random().branch(name);
    std::vector<double> shares(count);
    for (int part = 0; part < count; ++part) {
        shares[part] = (part + random.uniform(margin, 1 - margin)) / count;
        std::swap(shares[part], shares[random.bits() % (part + 1)]);  // Fisher and Yates
    }
    return shares;
}

}  // namespace sim::batch
