// Extended free-form deformation (Coquillart 1990, "Extended free-form deformation: a sculpturing tool for 3D
// geometric modeling"). A lattice of any shape is a block of tricubic Bézier *cells*, so it has 3 × cells + 1
// points along each axis. Control points at one place are one point, which closes a cylinder and joins
// lattices. A vertex's coordinates in its cell are found by Newton's method.
#pragma once

#include <variant>

#include "kernels/deform/ffd.hpp"
#include "kernels/geometry/search/bounds.hpp"

namespace sim::deform {

struct BoxLattice {
    Vec3 min, max;  ///< m
    LatticeSize cells{1, 1, 1};
};

/// A cylinder about y, centred on the origin. Index i runs outward, j upward, and k round from +x toward +z.
struct CylinderLattice {
    double radius = 0, inner_radius = 0, height = 0;  ///< m
    LatticeSize cells{1, 1, 4};
};

struct PointLattice {
    std::vector<Vec3> points;  ///< m
    LatticeSize cells{1, 1, 1};
};

struct Lattice {
    std::variant<BoxLattice, CylinderLattice, PointLattice> form;
    Pose pose;                       ///< of the form
    std::vector<LatticeMove> moves;  ///< in the shape's axes, not the form's
};

struct Effd {
    std::vector<Lattice> lattices;  ///< where two overlap, a vertex belongs to the first
};

std::unique_ptr<Deformer> bind(const Effd& settings, const Binding& binding);

struct ControlGrid {
    LatticeSize size{};
    std::vector<Vec3> points;
};

/// The lattice at rest.
ControlGrid control_grid(const Lattice& lattice);

/// A tricubic volume that can be inverted. Its points outlive it.
class Cell {
public:
    explicit Cell(const BezierVolume& volume);

    /// It holds the cell.
    const Bounds& bounds() const { return bounds_; }
    /// Where in the unit cube the point is; none if it is outside.
    std::optional<Vec3> coordinates_of(const Vec3& point) const;

private:
    std::optional<Vec3> newton(const Vec3& point, Vec3 place) const;

    BezierVolume volume_;
    Bounds bounds_;
    std::array<Vec3, 64> seeds_;  ///< the images of a grid of places to start from
};

}  // namespace sim::deform
