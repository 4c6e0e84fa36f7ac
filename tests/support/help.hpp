// What a line of help must be like, for scene keys and flags alike.
#pragma once

#include <algorithm>
#include <string_view>

namespace sim::test {

/// False for the commonest fragments, which lean on the key's name or on the line before: "Of the air."
inline bool stands_alone(std::string_view help) {
    constexpr std::string_view openings[] = {
        "About ", "Against ", "Along ", "At ",   "Before ", "Between ", "For ",  "From ",     "How ",
        "In ",    "It ",      "Its ",   "Of ",   "Or ",     "Over ",    "That ", "The same ", "They ",
        "Those ", "To ",      "What ",  "When ", "Where ",  "Which ",   "With ", "Within ",   "Without "};
    return std::ranges::count(help, ' ') >= 2 && help.find("likewise") == help.npos &&
           std::ranges::none_of(openings,
                                [&](std::string_view opening) { return help.starts_with(opening); });
}

}  // namespace sim::test
