// The one way in for text files, however an editor or a spreadsheet saved them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sim::formats {

/// `normalize_text`, and then `require_utf8`. No encoding is guessed.
std::string decode_text(std::string_view bytes, const std::string& file);

/// With \n line ends and no byte order mark. Throws InputError, naming `file` and the line, for a binary
/// file, UTF-16 or a Git LFS pointer.
std::string normalize_text(std::string_view bytes, const std::string& file);

/// Throws InputError, naming `file`, the line and the remedy, unless `text` is UTF-8.
void require_utf8(std::string_view text, const std::string& file, std::size_t first_line = 1);

/// The same for a flag with its value, such as "--set seed=1".
void require_utf8_argument(std::string_view argument);

/// Without the spaces and tabs at either end.
std::string_view trim_blanks(std::string_view text);

/// With A to Z made small.
std::string in_lower_case(std::string_view text);

/// The parts between the separators, without blanks at their ends.
std::vector<std::string> split_list(std::string_view text, char separator);

/// "a, b, c"
std::string listed(std::span<const std::string> names);

/// A piece of a user's file in double quotes, cut to a length that suits a message.
std::string excerpt(std::string_view text);

}  // namespace sim::formats
