// A comment by which a file shows that sim wrote it and that nobody has changed it since: a hash of the rest.
#pragma once

#include <string>
#include <string_view>

namespace sim::formats {

enum class StampSyntax { obj, xml, png };

/// Gives the file with the comment at its end. In a PNG that is a text chunk before the last chunk.
std::string with_stamp(std::string bytes, StampSyntax syntax);

bool has_valid_stamp(std::string_view bytes, StampSyntax syntax);

}  // namespace sim::formats
