// Rotations as unit quaternions, and rigid placements.
#pragma once

#include <string_view>

#include "kernels/math/matrix.hpp"

namespace sim {

template <class T>
struct Quaternion {
    using Scalar = T;
    T w = T(1);
    Vector3<T> v;

    template <class U>
    SIM_INLINE constexpr Quaternion<U> as() const {
        return {U(w), v.template as<U>()};
    }

    SIM_INLINE friend constexpr Quaternion operator+(const Quaternion& a, const Quaternion& b) {
        return {a.w + b.w, a.v + b.v};
    }
    SIM_INLINE friend constexpr Quaternion operator*(const Quaternion& a, const T& s) {
        return {a.w * s, a.v * s};
    }
    SIM_INLINE friend constexpr Quaternion operator/(const Quaternion& a, const T& s) {
        return {a.w / s, a.v / s};
    }
    /// The rotation `b`, then `a`.
    SIM_INLINE friend constexpr Quaternion operator*(const Quaternion& a, const Quaternion& b) {
        return {a.w * b.w - dot(a.v, b.v), b.v * a.w + a.v * b.w + cross(a.v, b.v)};
    }
    bool operator==(const Quaternion&) const = default;
};

using Quat = Quaternion<double>;

template <class T>
SIM_INLINE constexpr T dot(const Quaternion<T>& a, const Quaternion<T>& b) {
    return a.w * b.w + dot(a.v, b.v);
}

template <class T>
SIM_INLINE constexpr Quaternion<T> inverse(const Quaternion<T>& q) {
    return {q.w, -q.v};
}

template <class T>
SIM_INLINE constexpr Vector3<T> rotate(const Quaternion<T>& q, const Vector3<T>& point) {
    const Vector3<T> twice = cross(q.v, point) * T(2);
    return point + twice * q.w + cross(q.v, twice);
}

template <class T>
SIM_INLINE constexpr Matrix3<T> to_matrix(const Quaternion<T>& q) {
    const T one(1);
    const Vector3<T> twice = q.v + q.v;
    const Vector3<T> x = twice * q.v.x, y = twice * q.v.y, z = twice * q.v.z, w = twice * q.w;
    return {{one - y.y - z.z, x.y - w.z, x.z + w.y},
            {x.y + w.z, one - x.x - z.z, y.z - w.x},
            {x.z - w.y, y.z + w.x, one - x.x - y.y}};
}

Quat from_matrix(const Mat3& rotation);

/// Right-handed about the unit vector `axis`, in radians.
Quat from_axis_angle(const Vec3& axis, double angle);

/// The rotation about the direction of `turn`, by its length in radians.
Quat from_rotation_vector(const Vec3& turn);

/// from_rotation_vector, but for a small angle by the series of the tangent, which is many times faster.
inline Quat turn_by(const Vec3& turn) {
    const double half = squared_length(turn) / 4;  // the half angle, squared
    if (half > 0.01) return from_rotation_vector(turn);
    return normalized(Quat{1, turn * (0.5 + half * (1.0 / 6 + half * (1.0 / 15 + half * 17 / 630)))});
}

/// The inverse of from_rotation_vector, along the shorter arc.
Vec3 to_rotation_vector(const Quat& rotation);

/// Radians about the fixed x, y and z axes, applied in `order`, such as "zxy".
Quat from_euler(const Vec3& angles, std::string_view order);

/// Interpolates at constant angular speed along the shorter arc.
Quat slerp(const Quat& from, const Quat& to, double fraction);

/// A rotation about the origin, then a translation.
struct Pose {
    using Scalar = double;
    Vec3 position;
    Quat rotation;

    Vec3 to_world(const Vec3& local) const { return position + rotate(rotation, local); }
    Vec3 to_local(const Vec3& world) const { return rotate(inverse(rotation), world - position); }
    bool operator==(const Pose&) const = default;
};

/// `inner`, given in the axes of `outer`, as the world sees it.
inline Pose operator*(const Pose& outer, const Pose& inner) {
    return {outer.to_world(inner.position), outer.rotation * inner.rotation};
}
inline Pose inverse(const Pose& pose) { return {pose.to_local({}), inverse(pose.rotation)}; }

}  // namespace sim
