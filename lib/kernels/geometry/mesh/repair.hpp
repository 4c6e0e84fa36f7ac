// Turns a mesh as people have it into one that has an inside.
#pragma once

#include <string>
#include <vector>

#include "kernels/geometry/mesh/mesh.hpp"

namespace sim {

/// What becomes of a piece of a mesh that is far from closed, such as terrain or a cup of no thickness.
/// Small holes are capped either way.
enum class OpenMesh {
    shell,   ///< it stays as it is, and has no inside: right for an obstacle
    capped,  ///< it is closed, unless it is flat: right for a body, which needs a mass
};

struct RepairedMesh {
    std::vector<Vec3> vertices;          ///< welded, and each in some triangle
    std::vector<std::uint32_t> sources;  ///< for each vertex, its index in the mesh given
    /// First the `closed_count` triangles that bound the inside, facing out; then those of shells.
    std::vector<Triangle> triangles;
    std::size_t closed_count = 0;
    /// Where each closed piece ends in `triangles`. The wall of a cavity is a piece too.
    std::vector<std::size_t> piece_ends;
};

/// Welds, winds each piece one way, caps holes, and turns the pieces outwards. A piece inside another and
/// wound against it is a cavity. `notices` gets a sentence, starting with `name`, for each kind of repair.
RepairedMesh repair(const Mesh& mesh, OpenMesh open, const std::string& name,
                    std::vector<std::string>& notices);

}  // namespace sim
