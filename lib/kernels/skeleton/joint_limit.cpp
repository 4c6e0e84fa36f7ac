#include "kernels/skeleton/joint_limit.hpp"

#include <cassert>

#include "kernels/math/functions.hpp"

namespace sim::skeleton {
namespace {

/// The twist angle of the swing–twist decomposition, from −π to π. Projecting the quaternion's vector part on
/// the axis leaves the twist's (cos θ/2, sin θ/2), up to a common factor.
double twist_about(const Vec3& axis, const Quat& rotation) {
    const double along = dot(rotation.v, axis);
    return 2 * math::atan2(rotation.w < 0 ? -along : along, abs(rotation.w));
}

/// An angle outside the range goes to the end that is nearer round the circle.
double within(double angle, double min_deg, double max_deg) {
    const double low = radians(min_deg), high = radians(max_deg), middle = (low + high) / 2;
    if (abs(angle - middle) > pi) angle += angle < middle ? 2 * pi : -2 * pi;
    return clamp(angle, low, high);
}

Quat within_cone(const Cone& cone, const Quat& rotation) {
    assert(cone.axis);
    const Vec3& axis = *cone.axis;
    const double twist = twist_about(axis, rotation), widest = radians(cone.swing_deg);
    const Vec3 swing = to_rotation_vector(rotation * from_axis_angle(axis, -twist));
    return from_rotation_vector(length(swing) > widest ? normalized(swing) * widest : swing) *
           from_axis_angle(axis, within(twist, cone.min_twist_deg, cone.max_twist_deg));
}

}  // namespace

Quat limited(const Limit& limit, const Quat& rotation) {
    if (const auto* hinge = std::get_if<Hinge>(&limit)) {
        const double angle = within(twist_about(hinge->axis, rotation), hinge->min_deg, hinge->max_deg);
        return from_axis_angle(hinge->axis, angle);
    }
    const auto* cone = std::get_if<Cone>(&limit);
    return cone != nullptr ? within_cone(*cone, rotation) : rotation;
}

Mat3 mobility(const Limit& limit, const Quat& rotation, const Vec3& torque) {
    if (std::holds_alternative<Unlimited>(limit)) return Mat3::identity();
    const auto* hinge = std::get_if<Hinge>(&limit);
    Mat3 ways = hinge != nullptr ? outer(hinge->axis, hinge->axis) : Mat3::identity();
    // A small turn is tried, and whatever the limit takes off it is a closed way. A cone has two stops.
    constexpr double trial_angle = 1e-5;
    for (int stop = 0; stop < (hinge != nullptr ? 1 : 2); ++stop) {
        const Quat trial = from_rotation_vector(normalized(ways * torque) * trial_angle) * rotation;
        const Vec3 excess = ways * to_rotation_vector(trial * inverse(limited(limit, trial)));
        if (length(excess) < trial_angle / 100) break;
        ways -= outer(normalized(excess), normalized(excess));
    }
    return ways;
}

}  // namespace sim::skeleton
