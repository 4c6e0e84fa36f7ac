// Pieces of the reports that people read.
#pragma once

#include <algorithm>
#include <string>

#include "kernels/core/text.hpp"

namespace sim::batch {

inline std::string three_digits(double value) { return text_of(value, 3); }

/// Ends in at least one space.
inline std::string padded(std::string text, std::size_t width) {
    text.resize(std::max(width, text.size() + 1), ' ');
    return text;
}

/// Cuts a user's value that is too long for a line, between two characters.
inline std::string shortened(const std::string& text) {
    constexpr std::size_t longest = 100;
    if (text.size() <= longest) return text;
    std::size_t end = longest;
    while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
    return text.substr(0, end) + "...";
}

/// "1 file", "2 files".
inline std::string counted(std::size_t count, const std::string& thing) {
    return std::to_string(count) + ' ' + thing + (count == 1 ? "" : "s");
}

}  // namespace sim::batch
