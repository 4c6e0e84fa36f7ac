// Given contacts as both methods of the `contact` solver see them: one more source of manifolds, next to the
// narrow phase.
//
// A given contact keeps its normal n and its lever arms r in world axes. Once its bodies have moved by Δx and
// turned by the rotation vectors Δθ, and its surface has gone on at v for the time t, its separation is
//
//     s = s₀ + n · (Δx₁ + Δθ₁ × r₁ − Δx₂ − Δθ₂ × r₂ − v t)
//
// A rug gives hundreds of contacts under one box. They are reduced to manifolds like any others, and anew in
// each search, so one that was left out takes over as soon as it is the deepest.
#pragma once

#include "kernels/rigid/collision_shapes.hpp"
#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

/// The pair under which its manifolds are listed, after the body's own.
inline Pair pair_of(const GivenPair& given) { return {given.body, given.other | given_bit}; }

struct GivenManifold {
    struct Point {
        std::uint32_t index = 0;  ///< among all given contacts
        Vec3 position;            ///< m, at the end of the first body's lever arm
        Vec3 normal, surface_velocity;
        double separation = 0;
    };

    std::array<Point, most_points> points;
    std::uint32_t count = 0;
    double friction = 0;
    double spread = 1;  ///< see PersistentManifold::spread
    Vec3 slide;         ///< m from the end of the second body's lever arm to that of the first's
    collision::RigidMotion surface;
};

/// Holds only scratch.
class GivenSearch {
public:
    /// `now` is as GivenPair::start, `age` seconds later. `size` is that of the smaller body.
    std::span<const GivenManifold> find(const GivenPair& pair, const std::array<Pose, 2>& now, double age,
                                        double size);

private:
    std::vector<GivenManifold::Point> placed_;
    std::vector<collision::ContactPoint> contacts_;
    std::vector<GivenManifold> manifolds_;
};

}  // namespace sim::rigid
