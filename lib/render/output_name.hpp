// What the name given with --out asks for.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sim::render {

/// Its extension, in lower case. Throws InputError unless that is one of `kinds`.
std::string kind_of_output(const std::filesystem::path& out, const std::vector<std::string>& kinds);

/// Throws OutputError.
void make_parent_folder(const std::filesystem::path& out);

}  // namespace sim::render
