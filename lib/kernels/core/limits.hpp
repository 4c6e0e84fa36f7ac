// The limits that docs/limits.md states. Each is far above real use, and is checked before the memory or the
// time that it guards is spent.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sim::limits {

// Text

/// Of lists and objects in JSON, and of the parts of an override's path; the readers recurse.
inline constexpr std::size_t deepest_nesting = 100;
/// Bytes. A file's name holds 255, and a frame adds its number.
inline constexpr std::size_t longest_name = 200;
/// Far beyond anything physical, and small enough that products of settings stay finite.
inline constexpr double largest_number = 1e30;

// Time

/// A frame's number has six digits in its file's name.
inline constexpr int most_frames = 999'999;
inline constexpr int most_steps_per_frame = 1'000'000;

// Counts and resolutions

/// Each has a folder of frames and a file of statistics.
inline constexpr std::size_t most_objects = 100'000;
inline constexpr std::int64_t most_spawned = 20'000'000;
inline constexpr std::int64_t most_grid_vertices = 16'000'000;
/// All that the spawns of a scene place, and the vertices of all its grids, together.
inline constexpr std::int64_t most_elements = 50'000'000;
/// In a scene, and joints in one object. Each body takes a few kilobytes with its contacts.
inline constexpr std::size_t most_rigid_bodies = 5'000'000;
/// In one crowd. Slots are counted in single precision, which is exact up to here.
inline constexpr std::size_t most_people = std::size_t{1} << 24;
/// Alive at once in one object; they take 2.5 GB.
inline constexpr std::int64_t most_particles = 30'000'000;
inline constexpr std::int64_t most_flow_nodes_per_axis = 100'000;

}  // namespace sim::limits
