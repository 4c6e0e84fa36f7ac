// Which files there are, and whole files, in and out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "kernels/core/function_ref.hpp"

namespace sim::formats {

/// Visits the names in a folder, in no order. A folder that is not there has none.
void for_each_name(const std::filesystem::path& folder, FunctionRef<void(const std::string&)> visit);

/// Returns false also where the path cannot be looked at.
bool is_present(const std::filesystem::path& path);

/// Throws InputError.
std::string read_file(const std::filesystem::path& path);

/// Reads what a user names, which may be anything. A file above `most_bytes` is refused unread.
std::string read_input(const std::filesystem::path& path, std::size_t most_bytes);

/// Gives what `write_file` returned, if the file is as it was written. Throws InputError.
std::uint64_t read_checksum(const std::filesystem::path& path);

/// The file appears whole or not at all: it is written under its temporary name and then renamed.
/// Returns its checksum. Throws OutputError.
std::uint64_t write_file(const std::filesystem::path& path, std::span<const std::string_view> parts);
std::uint64_t write_file(const std::filesystem::path& path, std::string_view content);

/// Gives ".NAME.tmp", beside the file, for run and sweep folders, where it is known beforehand whose that
/// name is.
std::filesystem::path temporary_name(const std::filesystem::path& path);

/// Gives ".NAME.sim-tmp", for any other folder, where ".NAME.tmp" may be a user's or another program's.
std::filesystem::path marked_temporary_name(const std::filesystem::path& path);

}  // namespace sim::formats
