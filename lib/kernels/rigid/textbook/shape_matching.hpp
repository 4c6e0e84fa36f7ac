// Shape matching of one body's particles. shape_matching.cpp has the formulas.
#pragma once

#include "kernels/rigid/textbook/vertex_body.hpp"

namespace sim::rigid {

/// The particles are the vertices, and last a core inside that touches nothing. Vertices alone would be a
/// hollow shell. The core's mass and place give the body the solid's centre of mass, and about its inertia.
struct RestShape {
    RestShape(const BodyKind& kind, const VertexCloud& cloud);

    std::vector<Vec3> offsets;   ///< rᵢ, m
    std::vector<double> shares;  ///< mᵢ / Σ mᵢ
    Mat3 spread;                 ///< Σ mᵢ rᵢ rᵢᵀ / Σ mᵢ
};

struct ShapeFit {
    Vec3 center;    ///< c
    Mat3 spread;    ///< A / Σ mᵢ
    Mat3 rotation;  ///< R
};

ShapeFit fit_shape(const RestShape& rest, std::span<const Vec3> points);

struct Particles {
    std::vector<Vec3> position;
    std::vector<Vec3> velocity;
};

/// Takes the particles through a step. `surface_speed` bounds that of the colliders near the body.
void match_through_step(const BodyKind& kind, const RestShape& rest, const ShapeMatchingSettings& settings,
                        Particles& particles, std::span<const Collider> colliders, const Step& step,
                        double surface_speed);

/// Returns how deep the deepest of the points is in any collider, `seconds` into the step.
double deepest_particle(std::span<const Vec3> points, std::span<const Collider> colliders, double seconds);

}  // namespace sim::rigid
