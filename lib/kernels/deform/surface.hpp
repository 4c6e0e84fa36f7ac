// The Laplacian of a mesh.
#pragma once

#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/sparse/scalar_cholesky.hpp"

namespace sim::deform {

/// A mesh whose vertices at one position are one *node*, so that no seam opens.
struct WeldedSurface {
    explicit WeldedSurface(const Mesh& mesh);

    std::size_t size() const { return places.size(); }

    /// Row i gives Σ wᵢⱼ (xᵢ − xⱼ), with half the sum of the cotangents of the angles that face an edge for
    /// its weight (Pinkall and Polthier 1993).
    std::vector<sparse::Row> cotangent_laplacian() const;
    /// The same with a weight of 1 for each edge.
    std::vector<sparse::Row> uniform_laplacian() const;
    /// m²: a third of each triangle at the node. Never zero.
    std::vector<double> areas() const;

    Grouping nodes;
    std::vector<Vec3> places;
    std::vector<Triangle> triangles;
    Grouping pieces;  ///< of the nodes
};

}  // namespace sim::deform
