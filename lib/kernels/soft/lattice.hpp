// A lattice of boxes, each cut into six tetrahedra about a diagonal (Kuhn 1960). Every box is the mirror
// image of its neighbours. So the mesh favours no direction, and two tetrahedra that share a face give its
// corners the same numbers.
#pragma once

#include <compare>
#include <optional>

#include "kernels/geometry/mesh/mesh.hpp"
#include "kernels/geometry/search/bounds.hpp"
#include "kernels/soft/element.hpp"

namespace sim::soft {

inline constexpr int tetrahedra_in_cell = 6;

/// No ledge makes a cell thinner than this share of the others, since the thinnest sets the length of every
/// explicit step.
inline constexpr double thinnest_cell = 0.35;

using Cell = std::array<int, 3>;

struct LatticeTetrahedron {
    Cell cell{};
    int index = 0;  ///< within the cell
};

/// A flat face across an axis, on which a plane of the lattice should lie.
struct Ledge {
    int axis = 0;
    double level = 0;  ///< m
    double area = 0;   ///< m²
};

/// The mesh's ledges, the largest first.
std::vector<Ledge> ledges_of(const Mesh& mesh, double tolerance);

class Lattice {
public:
    /// It fills the bounds with cells of about `cell_size`. Each ledge gets a plane, unless an earlier one is
    /// so near that the cells between them would be thin.
    Lattice(const Bounds& bounds, double cell_size, std::span<const Ledge> ledges);

    std::span<const double> planes(int axis) const { return planes_[axis]; }
    int cell_count(int axis) const { return static_cast<int>(planes_[axis].size()) - 1; }
    Vec3 mean_cell_size() const;

    /// The cell that has the point, or the nearest.
    Cell cell_at(const Vec3& point) const;
    LatticeTetrahedron tetrahedron_at(const Vec3& point) const;
    std::array<Vec3, 4> corners_of(const LatticeTetrahedron& tetrahedron) const;

    /// The one across the face opposite `corner`. It may be beyond the lattice.
    static LatticeTetrahedron neighbor_of(LatticeTetrahedron tetrahedron, int corner);

private:
    /// Where the diagonal of a cell starts and ends.
    std::array<Vec3, 2> diagonal_of(const Cell& cell) const;

    std::array<std::vector<double>, 3> planes_;
};

}  // namespace sim::soft
