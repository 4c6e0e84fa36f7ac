// The first half of mesh repair: from loose triangles to connected patches that are each wound one way.
#pragma once

#include "kernels/geometry/mesh/topology.hpp"

namespace sim {

struct StitchedMesh {
    /// They index the vertices of the mesh given, of which the first at each place stands for the others.
    std::vector<Triangle> triangles;
    MeshEdges edges;
    /// A patch is a group of triangles that are connected across edges where exactly two meet.
    Grouping patches;
    std::size_t flipped_count = 0;  ///< triangles that were wound against most of their patch
    std::size_t doubled_count = 0;  ///< triangles that lay on others, and were left out
};

/// Welds vertices that are at one place, or on a border and all but at one place.
StitchedMesh stitch(const Mesh& mesh);

/// Returns whether the triangle runs along the edge from the edge's first vertex to its second.
bool runs_along(const Triangle& triangle, const MeshEdge& edge);

}  // namespace sim
