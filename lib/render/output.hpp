// The file that --out names: what it asks for, and writing it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sim::render {

/// Its extension, in lower case. Throws InputError unless that is one of `kinds`.
std::string kind_of_output(const std::filesystem::path& out, const std::vector<std::string>& kinds);

// These throw OutputError.
void make_parent_folder(const std::filesystem::path& out);
/// Makes the parent folder, and then the whole file.
void write_output(const std::filesystem::path& out, std::string_view bytes);

}  // namespace sim::render
