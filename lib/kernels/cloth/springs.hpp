// Structural, shear and bend springs (Provot 1995, "Deformation constraints in a mass-spring model to
// describe rigid cloth behavior"), on any mesh.
//
// Two triangles that share their longest side, and are about square at the corners opposite, are a *quad*.
// Its two diagonals are shear springs, and every other edge is a structural spring. Across each structural
// edge, bend springs join the corners next to its ends: on a grid these skip one vertex along a row or a
// column, as Provot's do, and between two triangles there is one, between their tips.
#pragma once

#include "kernels/cloth/model.hpp"
#include "kernels/cloth/settings.hpp"

namespace sim::cloth {

/// Fills in the springs of a model, leaving out those of no stiffness.
void add_springs(const Springs& material, Model& model);

/// J
double elastic_energy(const Springs& material, const Model& model, std::span<const Vec3> position);

}  // namespace sim::cloth
