// Whole files, in and out.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace sim::formats {

/// Throws InputError.
std::string read_file(const std::filesystem::path& path);

/// The file appears whole or not at all: it is written under its temporary name and then renamed.
/// Throws OutputError.
void write_file(const std::filesystem::path& path, std::span<const std::string_view> parts);
void write_file(const std::filesystem::path& path, std::string_view content);

/// ".NAME.tmp", beside the file.
std::filesystem::path temporary_name(const std::filesystem::path& path);

}  // namespace sim::formats
