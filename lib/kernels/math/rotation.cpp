#include "kernels/math/rotation.hpp"

#include "kernels/math/functions.hpp"

namespace sim {

Quat from_matrix(const Mat3& m) {
    // Each candidate is the quaternion times four of one of its components; the largest loses no digits.
    const Vec3 skew{m.z.y - m.y.z, m.x.z - m.z.x, m.y.x - m.x.y};
    Quat best{1 + trace(m), skew};
    double largest = best.w;
    for (int axis = 0; axis < 3; ++axis) {
        Quat candidate{skew[axis], m[axis] + transpose(m)[axis]};
        candidate.v[axis] += 1 - trace(m);
        if (candidate.v[axis] > largest) {
            largest = candidate.v[axis];
            best = candidate;
        }
    }
    return normalized(best);
}

Quat from_axis_angle(const Vec3& axis, double angle) {
    return {math::cos(angle / 2), axis * math::sin(angle / 2)};
}

Quat from_rotation_vector(const Vec3& turn) { return from_axis_angle(normalized(turn), length(turn)); }

Vec3 to_rotation_vector(const Quat& rotation) {
    const Quat shorter = rotation.w < 0 ? rotation * -1.0 : rotation;
    return normalized(shorter.v) * (2 * math::atan2(length(shorter.v), shorter.w));
}

Quat from_euler(const Vec3& angles, std::string_view order) {
    Quat rotation;
    for (const char letter : order) {
        const int axis = letter - 'x';
        rotation = from_axis_angle(Mat3::identity()[axis], angles[axis]) * rotation;
    }
    return rotation;
}

Quat slerp(const Quat& from, const Quat& to, double fraction) {
    return from * from_rotation_vector(to_rotation_vector(inverse(from) * to) * fraction);
}

}  // namespace sim
