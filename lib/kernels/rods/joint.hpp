// How two segments of a rod bend and twist against each other.
//
// Each segment carries a frame whose x axis is its tangent, and which is carried through time by parallel
// transport (Bergou et al. 2010). The strain of a joint is the rotation vector from one frame to the next, in
// their own axes: x is the twist, and y and z the bending. That is exact for a circle, a helix and a uniform
// twist however coarsely they are cut. The frames are quaternions that never change their sign, so twist adds
// up along the rod without bound, and a single joint resists up to a full turn.
#pragma once

#include "kernels/math/rotation.hpp"

namespace sim::rods {

/// The factor that turns the vector part of a unit quaternion into its rotation vector, and its derivative,
/// by the scalar part. It is 4 atan(p) / |v| with p = |v| / (1 + w), by a Padé approximant that errs by less
/// than 0.01% up to a right angle.
template <class T>
struct AngleFactor {
    T value, slope;

    SIM_INLINE explicit AngleFactor(const T& w) {
        const T over = T(1) / max((T(4) + w) * (T(1) + w), T(1e-9));
        value = (T(38.0 / 3) + T(22.0 / 3) * w) * over;
        slope = (T(22.0 / 3) - value * (T(5) + w + w)) * over;
    }
};

/// rad
template <class T>
SIM_INLINE Vector3<T> turn_between(const Quaternion<T>& before, const Quaternion<T>& after) {
    const Quaternion<T> turn = inverse(before) * after;
    return turn.v * AngleFactor<T>(turn.w).value;
}

/// The joint's energy is half the square of `strain`. If the second frame turns by ψ against the first, in
/// world axes, that changes by `gradient` × ψ.
template <class T>
struct Joint {
    Vector3<T> strain;  ///< √J
    Matrix3<T> gradient;
};

/// `twisting` and `bending` are the roots of GJ and EI over the length that the joint stands for.
template <class T>
SIM_INLINE Joint<T> joint_between(const Quaternion<T>& before, const Quaternion<T>& after,
                                  const Vector3<T>& rest_turn, const T& twisting, const T& bending) {
    const auto [w, v] = inverse(before) * after;
    const AngleFactor<T> factor(w);
    const Vector3<T> roots{twisting, bending, bending}, across = v * factor.value, along = v * factor.slope;
    const T plain = factor.value * w, half(0.5);
    const Matrix3<T> own{(Vector3<T>{plain, across.z, -across.y} - along * v.x) * (twisting * half),
                         (Vector3<T>{-across.z, plain, across.x} - along * v.y) * (bending * half),
                         (Vector3<T>{across.y, -across.x, plain} - along * v.z) * (bending * half)};
    const Matrix3<T> axes = to_matrix(before);
    return {scaled(across - rest_turn, roots), {axes * own.x, axes * own.y, axes * own.z}};
}

/// The frame once its tangent has turned the shortest way, and it has twisted by a small angle.
template <class T>
SIM_INLINE Quaternion<T> transported(const Quaternion<T>& frame, const Vector3<T>& from, const Vector3<T>& to,
                                     const T& angle) {
    const T half = angle * T(0.5), tangent = half + half * half * half * T(1.0 / 3);
    const Quaternion<T> twisted{
        frame.w - frame.v.x * tangent,
        {frame.v.x + frame.w * tangent, frame.v.y + frame.v.z * tangent, frame.v.z - frame.v.y * tangent}};
    const Quaternion<T> turned = Quaternion<T>{T(1) + dot(from, to), cross(from, to)} * twisted;
    return turned * (T(1) / sqrt(dot(turned, turned)));
}

}  // namespace sim::rods
