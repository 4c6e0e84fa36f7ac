// JSON as people type it, or paste it from Python, JavaScript, a web page or a word processor.
#pragma once

#include <string>
#include <string_view>

namespace sim::formats {

/// Strict JSON in which every value is on the line that it had. The text may have comments after //, # or in
/// /* */, trailing commas, single or curly quotes, words without quotes, Python's True, False and None,
/// numbers such as .5, 5. and +5, and the spaces and minus signs of typesetting. Throws InputError, with
/// `file` and the line, where a comma, a colon, a quote or a bracket is missing or out of place.
std::string to_strict_json(std::string_view text, const std::string& file);

}  // namespace sim::formats
