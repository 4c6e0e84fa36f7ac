// Files that the build copies into the program, so that it needs none at run time. See CMakeLists.txt.
#pragma once

#include <string_view>

namespace sim::render {

/// "typeface", or the name of a file in page/assets/. Throws std::out_of_range for any other.
std::string_view embedded_file(std::string_view name);

}  // namespace sim::render
