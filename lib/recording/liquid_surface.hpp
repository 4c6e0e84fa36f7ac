// What pictures and exports need of a liquid's surface, which is made anew in each frame.
#pragma once

#include <span>
#include <vector>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::recording {

/// Normals for a glossy surface that was marched over a grid: free of the grid's ripple, and with a sharp
/// edge where it meets a side or the floor of its domain. A vertex on such an edge has a copy for each
/// further normal, after all the others.
struct LiquidNormals {
    LiquidNormals(std::span<const Vec3f> vertices, std::span<const Triangle> faces);

    std::vector<Vec3f> normals;          ///< of unit length, for each vertex and each copy
    std::vector<std::uint32_t> sources;  ///< for each of those, the vertex that it is
    std::vector<Triangle> triangles;     ///< the faces, by indices into `normals`
};

/// Marching cubes cut off the edge between a surface and a wall, in steps. This moves the vertices of that
/// bevel out to the wall, by half a cell.
std::vector<Vec3f> without_bevels(std::span<const Vec3f> vertices, std::span<const Triangle> faces);

/// For each place, the index of the nearest particle, of which there must be one.
std::vector<std::uint32_t> nearest_particles(std::span<const Vec3> places, std::span<const Vec3> particles);

}  // namespace sim::recording
