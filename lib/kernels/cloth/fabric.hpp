// The energy of a fabric: a constant-strain membrane, and bending by a shape operator on each triangle
// (Grinspun, Gingold, Reisman and Zorin 2006, "Computing discrete shape operators on general meshes").
//
// Both are quadratic forms over a triangle's three sides. The changes in their lengths fix the strain, and
// the changes in the angles across them fix the curvature, so neither depends on how the mesh is cut.
#pragma once

#include "kernels/cloth/model.hpp"
#include "kernels/cloth/settings.hpp"
#include "kernels/math/matrix.hpp"

namespace sim::cloth {

/// m/N. The membrane's energy is ½ eᵀ C⁻¹ e, where e holds each side's length less its length at rest.
Mat3 stretch_compliance(const Element& element, const Fabric& fabric);

/// The hinges on the sides of one element. Its energy is ½ aᵀ stiffness a, where a holds their angles.
/// A side without a hinge has no_index, and zeros in its row and column.
struct BendStencil {
    Triangle hinges;
    Mat3 stiffness;  ///< N·m
};

/// Fills in the hinges of a model, which has none until a material that bends asks for them.
void add_hinges(Model& model);

BendStencil bend_stencil(const Model& model, std::uint32_t element, double bend);

struct HingeAngle {
    double angle = 0;              ///< rad from the angle at rest, within ±π
    std::array<Vec3, 4> gradient;  ///< rad/m; it stops growing once a triangle has lost half its area
};

HingeAngle hinge_angle(const Hinge& hinge, std::span<const Vec3> position);

/// J
double elastic_energy(const Fabric& fabric, const Model& model, std::span<const Vec3> position);

}  // namespace sim::cloth
