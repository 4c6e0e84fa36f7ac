// Mass properties of shapes.
#pragma once

#include <string>
#include <vector>

#include "kernels/geometry/shapes/shape.hpp"

namespace sim {

/// The properties hold at a density of 1 kg/m³, in the axes that the shape's pose is given in.
struct MassProperties {
    double volume = 0;  ///< m³
    Vec3 center;        ///< m
    Mat3 inertia;       ///< kg·m², about `center`
};

/// Exact for primitives and meshes. A mesh has its winding repaired and its holes capped, which `notices`
/// gets a sentence about. Throws InvalidSetting for a shape without a finite, positive volume.
MassProperties mass_properties(const Shape& shape, std::vector<std::string>& notices);

/// inertia = R diag(moments) Rᵀ, where R is `axes`.
struct PrincipalAxes {
    Vec3 moments;
    Quat axes;
};
PrincipalAxes principal_axes(const Mat3& inertia);

}  // namespace sim
