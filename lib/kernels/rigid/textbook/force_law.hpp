// What the penalty and barrier methods share: each vertex near a collider feels a force that depends on its
// separation, and the body is integrated through it by the leapfrog rule, in substeps as short as the force
// needs.
#pragma once

#include "kernels/rigid/textbook/vertex_body.hpp"

namespace sim::rigid {

struct ForceLaw {
    double range = 0;  ///< m: the separation at which the force sets in
    /// m: a vertex that still comes nearer at this separation is stopped by an impulse, and none ever reaches
    /// a separation of 0.
    std::optional<double> least_separation;
    FunctionRef<double(double)> force;      ///< N, at a separation
    FunctionRef<double(double)> stiffness;  ///< N/m: how fast the force grows as that gap closes
};

/// A force that depends on the separation alone gives all the energy back. So on the way out a vertex feels
/// e² of it (as in Walton and Braun 1986), which makes e the restitution for any law and any number of
/// vertices. So that a body with e = 0 does not stay sunk, the whole force acts up to this share of an
/// elastic rebound's speed.
inline constexpr double creep_share = 0.02;

void advance_by_forces(VertexBody& body, const ForceLaw& law);

}  // namespace sim::rigid
