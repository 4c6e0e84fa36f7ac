// Users' text inside XML and HTML.
#pragma once

#include <string>
#include <string_view>

namespace sim::formats {

/// Stays text between tags and in a quoted attribute.
std::string escape_markup(std::string_view text);

}  // namespace sim::formats
