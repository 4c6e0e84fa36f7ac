// A frame as a NumPy file: a structured array with a field for each column of the frame's CSV.
// Numbers are doubles, and text is as wide as the column's longest label.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "formats/run/frame_csv.hpp"
#include "formats/run/rows.hpp"

namespace sim::formats {

/// Gives all that comes before the data of an array in C order. `type` is in Python's syntax: "'<f8'".
std::string npy_header(const std::string& type, std::span<const std::size_t> shape);

/// Returns the file's checksum. Throws OutputError.
std::uint64_t write_frame_npy(const std::filesystem::path& path, const Table& table, FrameStamp stamp);

/// Reads arrays like those written here. Throws InputError.
std::unique_ptr<RowReader> open_npy_rows(const std::filesystem::path& path);

}  // namespace sim::formats
