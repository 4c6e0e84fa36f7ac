// How far a joint can turn from rest. Axes are of unit length, and in the parent's axes.
#pragma once

#include <optional>
#include <variant>

#include "kernels/math/rotation.hpp"

namespace sim::skeleton {

struct Unlimited {};

struct Hinge {
    Vec3 axis;
    double min_deg = -180, max_deg = 180;
};

/// A twist about the axis, then a swing of the axis.
struct Cone {
    std::optional<Vec3> axis;  ///< must be set before use
    double swing_deg = 180;
    double min_twist_deg = -180, max_twist_deg = 180;
};

using Limit = std::variant<Unlimited, Hinge, Cone>;

/// The rotation, brought within the limit.
Quat limited(const Limit& limit, const Quat& rotation);

/// Projects a turn onto the ways in which the joint can give to `torque`: about a hinge's axis alone, and
/// not on through a stop that it is at.
Mat3 mobility(const Limit& limit, const Quat& rotation, const Vec3& torque);

}  // namespace sim::skeleton
