// The letters of UTF-8 text.
#pragma once

#include <string>
#include <string_view>

namespace sim::formats {

/// Text that is not UTF-8 gives wrong letters, but no error.
std::u32string code_points(std::string_view utf8);

}  // namespace sim::formats
