// The limits that docs/limits.md states. Each is far above real use, and is checked before the memory or the
// time that it guards is spent.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sim::limits {

// Text

/// Bounds the depth of JSON, and of an override's path, because the readers recurse.
inline constexpr std::size_t deepest_nesting = 100;
/// Bytes. A file's name holds 255, and a frame adds its number.
inline constexpr std::size_t longest_name = 200;
/// Far beyond anything physical, and small enough that products of settings stay finite.
inline constexpr double largest_number = 1e30;

// Files

/// Bounds a scene's file, or a sweep's table.
inline constexpr std::size_t most_scene_bytes = 250'000'000;
inline constexpr std::size_t most_asset_bytes = 2'000'000'000;
/// Of a mesh: far beyond any model, and small enough that an inertia, a fifth power, is still finite.
inline constexpr double largest_coordinate = 1e15;
/// Bounds a pipe or a device, whose size shows only as it is read.
inline constexpr std::size_t most_piped_bytes = 250'000'000;
inline constexpr std::size_t longest_table_line = 100'000;
/// A run's folder in a sweep has six digits.
inline constexpr int most_runs = 1'000'000;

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
/// Bounds a scene's bodies, and one object's joints. Each body takes a few kilobytes with its contacts.
inline constexpr std::size_t most_rigid_bodies = 5'000'000;
/// One crowd's slots are counted in single precision, which is exact up to here.
inline constexpr std::size_t most_people = std::size_t{1} << 24;
/// So many particles, alive at once in one object, take 2.5 GB.
inline constexpr std::int64_t most_particles = 30'000'000;
/// Of one soft body. So many take 1.6 GB in explicit steps, and 7 GB in implicit ones.
inline constexpr std::int64_t most_soft_elements = 1'000'000;
inline constexpr std::int64_t most_strands = 1'000'000;
/// Newton's equations lose their digits in a strand that is cut more finely.
inline constexpr std::int64_t most_segments_in_strand = 100'000;
/// Of all rods of a scene.
inline constexpr std::int64_t most_rod_nodes = 10'000'000;
/// Of one liquid. So many take 6 GB.
inline constexpr double most_liquid_particles = 30'000'000;
/// Likewise, with the lists of their neighbours.
inline constexpr double most_sph_particles = 6'000'000;
/// Only those that the liquid comes near take memory, about 200 bytes each.
inline constexpr double most_liquid_cells = 150'000'000;
/// A particle's place is in single precision, which at this side still tells a thousandth of a cell.
inline constexpr int longest_liquid_side = 16'384;
/// Of one body of shallow water. So many take 2.5 GB.
inline constexpr std::size_t most_wave_cells = 30'000'000;
inline constexpr std::int64_t most_flow_nodes_per_axis = 100'000;

// Morphs

inline constexpr std::size_t most_morph_corners = 10'000;
/// The product of two polygons' counts of corners, between two given pairs. The search takes 12 bytes for
/// each.
inline constexpr std::size_t most_corner_pairs = 4'000'000;
/// Each pair of lines in an image, or of points in a solid, is weighed at every pixel or node.
inline constexpr std::size_t most_feature_pairs = 1000;
/// Places in an image are in single precision, which at this side still tells a five-hundredth of a pixel.
inline constexpr std::size_t longest_image_side = 16'384;
inline constexpr std::size_t most_image_pixels = 100'000'000;
/// Bounds the distance of a line's end or a control point from the image's corner.
inline constexpr double farthest_pixel = 100'000;
inline constexpr std::size_t longest_control_grid = 1000;
/// Cells along a side. The fields then take up to 2 GB while they are made.
inline constexpr int finest_volume_morph = 384;

// Skeletons and deformers

inline constexpr std::size_t most_joints = 2'000;
/// Frames times joints, or times markers. A pose takes 56 bytes.
inline constexpr std::size_t most_clip_poses = 20'000'000;
inline constexpr double largest_number_in_motion = 1e15;
/// Effectors of a skeleton, or markers. They are solved by a dense matrix of three rows for each.
inline constexpr std::size_t most_goals = 500;
/// The factor of a Laplacian edit then takes about 2 GB.
inline constexpr std::size_t most_factorised_vertices = 1'000'000;
/// Laplacian editing couples all the neighbours of a vertex to each other.
inline constexpr std::size_t most_triangles_at_a_vertex = 1'000;
inline constexpr std::size_t most_lattice_points = 100'000;
inline constexpr std::size_t most_lattices = 100;
/// A cage's triangles times the mesh's vertices; each pair takes about 0.1 µs.
inline constexpr std::size_t most_cage_pairs = 2'000'000'000;
inline constexpr std::size_t most_blend_targets = 1'000;
/// Targets times vertices.
inline constexpr std::size_t most_blend_vertices = 100'000'000;

}  // namespace sim::limits
