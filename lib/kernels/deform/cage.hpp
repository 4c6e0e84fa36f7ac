// Deformation by a cage, through mean value coordinates (Ju, Schaefer and Warren 2005, "Mean value
// coordinates for closed triangular meshes"; Floater, Kós and Reimers 2005). They reproduce every affine map.
#pragma once

#include "kernels/deform/deformer.hpp"

namespace sim::deform {

struct Cage {
    MeshShape rest;   ///< closed, and around the mesh
    MeshShape posed;  ///< the same vertices, moved
    Track<double> blend = 1.0;
};

std::unique_ptr<Deformer> bind(const Cage& settings, const Binding& binding);

}  // namespace sim::deform
