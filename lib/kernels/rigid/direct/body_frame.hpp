// A body's place and inertia, as the rows of constraints need them.
//
// A velocity is six numbers: that of the centre of mass times √mass, and the spin in the principal axes times
// the roots of their moments. Half its square is the kinetic energy, and a row both reads a speed and applies
// an impulse.
#pragma once

#include "kernels/math/rotation.hpp"
#include "kernels/rigid/direct/block_cholesky.hpp"

namespace sim::rigid {

inline Vector6 stacked(const Vec3& linear, const Vec3& angular) {
    return {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
}
inline Vec3 linear_part(const Vector6& motion) { return {motion[0], motion[1], motion[2]}; }
inline Vec3 angular_part(const Vector6& motion) { return {motion[3], motion[4], motion[5]}; }

/// The default frame is that of the world, which nothing moves.
struct BodyFrame {
    Pose principal;  ///< of the principal axes, about the centre of mass
    Mat3 scaling;    ///< takes a torque in world axes to the scaled ones
    double inverse_root_mass = 0;

    /// The row of the speed along `direction` of the body's point that is at `point`.
    Vector6 row_at(const Vec3& point, const Vec3& direction) const {
        return stacked(direction * inverse_root_mass, scaling * cross(point - principal.position, direction));
    }
    /// The row of the spin about `axis`, times its length.
    Vector6 row_about(const Vec3& axis) const { return stacked({}, scaling * axis); }

    Vec3 linear(const Vector6& velocity) const { return linear_part(velocity) * inverse_root_mass; }
    Vec3 spin(const Vector6& velocity) const { return angular_part(velocity) * scaling; }
    Vec3 velocity_at(const Vec3& point, const Vector6& velocity) const {
        return linear(velocity) + cross(spin(velocity), point - principal.position);
    }
};

inline const BodyFrame& frame_of(std::span<const BodyFrame> frames, std::uint32_t body) {
    static constexpr BodyFrame world;
    return body == no_body ? world : frames[body];
}

/// Returns the row of the first body's speed at `point`, relative to the second's.
inline Jacobian jacobian_at(const BodyFrame& a, const BodyFrame& b, const Vec3& point,
                            const Vec3& direction) {
    return {a.row_at(point, direction), b.row_at(point, -direction)};
}
inline Jacobian jacobian_about(const BodyFrame& a, const BodyFrame& b, const Vec3& axis) {
    return {a.row_about(axis), b.row_about(-axis)};
}

}  // namespace sim::rigid
