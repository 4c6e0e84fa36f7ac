// How a body that its joints and contacts restrain yields to an impulse.
#pragma once

#include "kernels/core/function_ref.hpp"
#include "kernels/coupling/bodies.hpp"

namespace sim::coupling {

/// A small motion of a body: the shift of its centre of mass in m, and a rotation vector about that.
struct Twist {
    Vec3 linear, angular;

    Vec3 at(const Vec3& arm) const { return linear + cross(angular, arm); }
    Twist operator+(const Twist& other) const { return {linear + other.linear, angular + other.angular}; }
    Twist operator-(const Twist& other) const { return {linear - other.linear, angular - other.angular}; }
    Twist operator*(double factor) const { return {linear * factor, angular * factor}; }
};

/// A symmetric 6×6 matrix over a linear and an angular part, in world axes.
struct SpatialMatrix {
    Mat3 linear, angular;
    Mat3 mixed{};  ///< gives a linear part for an angular one

    template <class Result, class Pair>
    Result times(const Pair& pair) const {
        return {linear * pair.linear + mixed * pair.angular, pair.linear * mixed + angular * pair.angular};
    }
};

inline Mat3 in_world_axes(const Mat3& tensor, const Quat& rotation) {
    const Mat3 axes = to_matrix(rotation);
    return axes * tensor * transpose(axes);
}

struct Restraint {
    SpatialMatrix mobility;  ///< turns an impulse into a velocity
    SpatialMatrix mass;      ///< its inverse
};

/// Finds it by six trials, for a body of this mass and inertia. `response_to(impulse)` is the velocity that
/// the body gains by one, and each would give a free body `energy` joules. The body is taken to yield no more
/// than a free one, and at least the share `least` of that.
Restraint measure_restraint(double mass, const Mat3& inertia, double energy, double least,
                            FunctionRef<Twist(const Wrench&)> response_to);

}  // namespace sim::coupling
