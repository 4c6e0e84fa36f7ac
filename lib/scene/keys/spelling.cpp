#include "scene/keys/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/core/limits.hpp"

namespace sim::scene {
namespace {

char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Levenshtein's distance, without regard to case.
std::size_t edits_between(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + (lower_case(letter) == lower_case(b[j - 1]) ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

/// A name that lacks a prefix or a suffix, as "angle" for "angle_deg", is as good as one slip.
std::size_t slips_between(std::string_view unknown, std::string_view known) {
    const bool part = unknown.size() > 3 && known.find(unknown) != std::string_view::npos;
    return std::min(edits_between(unknown, known), part ? 1 : SIZE_MAX);
}

}  // namespace

bool is_slip_for(std::string_view unknown, std::string_view known) {
    return slips_between(unknown, known) <= 1 + unknown.size() / 4;
}

std::string suggest(std::string_view unknown, std::span<const std::string_view> known) {
    if (known.empty()) return "there is none here";
    const auto slips = [&](std::string_view name) { return slips_between(unknown, name); };
    const std::string_view nearest = *std::ranges::min_element(known, {}, slips);
    if (is_slip_for(unknown, nearest)) return "did you mean \"" + std::string(nearest) + "\"?";
    constexpr std::size_t most_listed = 40;
    std::string advice = "the nearest is \"" + std::string(nearest) + "\"";
    if (known.size() == 1 || known.size() > most_listed) return advice;
    for (const std::string_view name : known)
        advice.append(name == known.front() ? ", of: " : ", ").append(name);
    return advice;
}

bool is_valid_name(std::string_view name) {
    const auto allowed = [](char letter) {
        return static_cast<unsigned char>(letter) >= 0x80 ||
               (lower_case(letter) >= 'a' && lower_case(letter) <= 'z') || (letter >= '0' && letter <= '9') ||
               letter == ' ' || letter == '_' || letter == '-';
    };
    return name.size() <= limits::longest_name && name.find_first_not_of(' ') != std::string_view::npos &&
           std::ranges::all_of(name, allowed);
}

}  // namespace sim::scene
