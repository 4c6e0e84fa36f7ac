// The Laplacian of a mesh, and linear systems over a mesh of which some nodes are held.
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
    /// The Laplacian with a weight of 1 for each edge.
    std::vector<sparse::Row> uniform_laplacian() const;
    /// m²: a third of each triangle at the node. Never zero.
    std::vector<double> areas() const;

    Grouping nodes;
    std::vector<Vec3> places;
    std::vector<Triangle> triangles;
    Grouping pieces;  ///< of the nodes
};

/// A x = b, for a symmetric A that is positive definite once some of x is given. It is factorised once.
class AnchoredSystem {
public:
    /// Throws InvalidSetting if the triangles are so degenerate that it is singular.
    AnchoredSystem(std::vector<sparse::Row> rows, const std::vector<bool>& is_given,
                   std::span<const Vec3> places);

    /// `vector` holds x where that is given and b elsewhere, and gets the whole of x.
    void solve(std::span<Vec3> vector);

private:
    struct Coupling {
        std::uint32_t free, given;
        double value;
    };

    std::span<const sparse::Row> uncouple(std::vector<sparse::Row>& rows, const std::vector<bool>& is_given);

    std::vector<Coupling> couplings_;
    sparse::ScalarCholesky factor_;
};

}  // namespace sim::deform
