// A frame as a Wavefront OBJ file, written and read back exactly.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "formats/core/table.hpp"

namespace sim::formats {

/// Gives the `vt` and `f` lines, which frames with the same faces share.
std::string format_obj_faces(const Faces& faces);

/// Gives an `l` line for each strand.
std::string format_obj_strands(std::size_t vertices, std::uint32_t vertices_in_strand);
/// Gives an `l` line for each segment, for readers that take only the first two vertices of a line.
std::string format_obj_segments(std::size_t vertices, std::uint32_t vertices_in_strand);

/// Gives the text that `write_frame_obj` writes.
std::string format_frame_obj(std::string_view object, std::span<const Vec3> vertices,
                             std::string_view face_lines);

/// Returns the file's checksum. Throws OutputError.
std::uint64_t write_frame_obj(const std::filesystem::path& path, std::string_view object,
                              std::span<const Vec3> vertices, std::string_view face_lines);

/// Unlike the reader of assets, this one rounds no number, repairs nothing and lets NaN through. A polygon
/// becomes a fan of triangles. The `l` lines count only if they are those of `format_obj_strands`. Throws
/// InputError.
FrameMesh parse_frame_obj(std::string_view text, const std::string& file);

}  // namespace sim::formats
