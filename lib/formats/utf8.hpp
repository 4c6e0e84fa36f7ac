// UTF-8, the one encoding of text, through utfcpp.
#pragma once

#include <string>
#include <string_view>

namespace sim::formats {

/// Where the first byte is that is not UTF-8; npos if there is none.
std::size_t find_invalid_utf8(std::string_view bytes);

/// With U+FFFD for what is not UTF-8, for showing it.
std::string with_invalid_utf8_marked(std::string_view bytes);

/// With U+FFFD likewise.
std::u32string code_points(std::string_view text);

/// Returns false, and appends nothing, if `code` is no character.
[[nodiscard]] bool append_utf8(std::string& text, char32_t code);

}  // namespace sim::formats
