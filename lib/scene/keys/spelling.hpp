// Help with a name that is not known.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sim::scene {

/// The end of a message: `did you mean "x"?` for the nearest known name, and all of them if it is not close.
std::string suggest(std::string_view unknown, std::span<const std::string_view> known);

/// Tells whether `unknown` is so near to `known` that it is likely to be a slip for it.
bool is_slip_for(std::string_view unknown, std::string_view known);

/// Letters of any script, digits, spaces, _ and -: what can be a file's name and part of a key path.
bool is_valid_name(std::string_view name);

}  // namespace sim::scene
