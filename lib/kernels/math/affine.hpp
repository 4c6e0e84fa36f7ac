// Placements that may also scale, shear or mirror.
#pragma once

#include "kernels/math/rotation.hpp"

namespace sim {

struct Affine {
    Mat3 linear = Mat3::identity();
    Vec3 translation;

    Vec3 operator()(const Vec3& point) const { return linear * point + translation; }
};

/// Applies `inner`, then `outer`.
inline Affine operator*(const Affine& outer, const Affine& inner) {
    return {outer.linear * inner.linear, outer(inner.translation)};
}

inline Affine to_affine(const Pose& pose) { return {to_matrix(pose.rotation), pose.position}; }

}  // namespace sim
