// The surfaces of a soft body at rest, and the size of its elements.
#pragma once

#include "kernels/geometry/shapes/mass.hpp"
#include "kernels/soft/lattice.hpp"
#include "kernels/soft/settings.hpp"

namespace sim::soft {

/// A shape as it is meshed, in its own axes.
struct Form {
    MassProperties mass;      ///< at a density of 1 kg/m³
    double area = 0;          ///< m²
    double element_size = 0;  ///< m
    std::optional<Lattice> lattice;
    /// What touches other things. It is closed, and no edge of it is longer than an element's.
    Mesh skin;
    /// What a frame shows in place of the skin: a mesh as it was given.
    std::optional<Mesh> shown;
};

/// Throws InvalidSetting for a shape with no inside, or for too many elements. `notices` gets a sentence for
/// each repair.
Form make_form(const Settings& settings, std::vector<std::string>& notices);

/// The angles of a triangle over twice its area. A vertex's normal is the sum of its triangles' cross
/// products with these weights (Thürmer and Wüthrich 1998).
Vec3 corner_weights(std::span<const Vec3> vertices, const Triangle& triangle);

/// Of unit length.
std::vector<Vec3> vertex_normals(const Mesh& skin);

/// For each vertex, the way inward along its normal to the skin's other side, but no longer than `longest`.
std::vector<Vec3> ways_through(const Mesh& skin, double longest);

}  // namespace sim::soft
