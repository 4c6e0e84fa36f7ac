#include "kernels/rigid/bodies.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::rigid {
namespace {

/// The contact solver works with inverse masses and moments in single precision, and multiplies them.
constexpr double least_weight = 1e-30, greatest_weight = 1e30;

/// A sheet or a needle counts as this share of its length thick, or its tolerances would cost it dearly.
constexpr double least_relative_size = 0.1;
constexpr double least_relative_thickness = 1e-3;

/// The shortest side of the box that has this mass and these moments, but at least a share of the
/// longest.
double equivalent_width(double mass, const Vec3& moments, double least_share) {
    const double sum = moments.x + moments.y + moments.z;
    const auto side = [&](double moment) { return sqrt(max(0.0, 6 * (sum - 2 * moment) / mass)); };
    const Vec3 sides{side(moments.x), side(moments.y), side(moments.z)};
    return max(min(sides.x, min(sides.y, sides.z)), least_share * max(sides.x, max(sides.y, sides.z)));
}

MassProperties weigh(const Shape& shape, std::vector<std::string>& notices) {
    try {
        return mass_properties(shape, notices);
    } catch (const InvalidSetting& error) {
        throw InvalidSetting("shape", error.what());
    }
}

/// Each principal moment is a sum of two of the three ∫x², ∫y² and ∫z², none of which is negative.
void require_possible(const Mat3& inertia) {
    const double rounding = 1e-5 * abs(trace(inertia));  // of the six digits that are printed
    const Mat3 skew = inertia - transpose(inertia);
    if (max(abs(skew.x.y), max(abs(skew.y.z), abs(skew.z.x))) > rounding)
        throw InvalidSetting("inertia", "no body has this inertia, because it is not symmetric");
    const Vec3 moments = principal_axes(inertia).moments;
    if (!(min(moments.x, min(moments.y, moments.z)) > 0))
        throw InvalidSetting("inertia",
                             "no body has this inertia, because a principal moment is not above 0");
    if (2 * max(moments.x, max(moments.y, moments.z)) > trace(inertia) + rounding) {
        throw InvalidSetting(
            "inertia",
            "no body has this inertia, because one principal moment is more than the other two together");
    }
}

Statistics joined(const Statistics& a, const Statistics& b) {
    return {a.kinetic_energy + b.kinetic_energy,
            a.potential_energy + b.potential_energy,
            a.momentum + b.momentum,
            a.angular_momentum + b.angular_momentum,
            max(a.max_penetration, b.max_penetration),
            max(a.max_speed, b.max_speed)};
}

}  // namespace

BodyShape::BodyShape(const Shape& shape, std::vector<std::string>& notices) : unit(weigh(shape, notices)) {
    std::vector<std::string> repeated;  // weighing has named the same repairs
    solid = make_solid(shape, repeated, OpenMesh::capped);
}

BodyKind::BodyKind(const BodySettings& settings, const BodyShape& shape)
    : solid(shape.solid),
      surface(settings.surface),
      linear_damping(settings.linear_damping),
      angular_damping(settings.angular_damping),
      force(settings.force),
      torque(settings.torque),
      has_given_inertia(settings.inertia.has_value()),
      lifetime(settings.lifetime),
      is_away(!lifetime.holds(0)) {
    const MassProperties& unit = shape.unit;
    volume = unit.volume;
    mass = settings.mass.value_or(settings.density * unit.volume);
    center = settings.center_of_mass.value_or(unit.center);
    const auto take_inertia = [&](const Mat3& tensor, const char* key) {
        inertia = tensor;
        const PrincipalAxes principal = principal_axes(inertia);
        moments = principal.moments;
        axes = principal.axes;
        for (const double weight : {mass, moments.x, moments.y, moments.z}) {
            if (weight >= least_weight && weight <= greatest_weight) continue;
            throw InvalidSetting(key,
                                 "the body's mass and moments of inertia must be between 1e-30 and 1e30");
        }
    };
    take_inertia(unit.inertia * (mass / unit.volume), settings.mass ? "mass" : "shape");
    size = equivalent_width(mass, moments, least_relative_size);
    thickness = equivalent_width(mass, moments, least_relative_thickness);
    if (settings.inertia) {
        require_possible(*settings.inertia);
        take_inertia((*settings.inertia + transpose(*settings.inertia)) * 0.5, "inertia");
    }
}

Mat3 BodyKind::inverse_inertia_at(const Quat& rotation) const {
    const Mat3 turn = to_matrix(rotation * axes);
    return turn * Mat3::diagonal({1 / moments.x, 1 / moments.y, 1 / moments.z}) * transpose(turn);
}

bool Bodies::ignore(std::uint32_t body, std::uint32_t other) const {
    const CollisionFilter& own = (*this)[body].filter;
    if (other >= count()) return own.ignores_collider(static_cast<std::uint32_t>(other - count()));
    return own.excludes((*this)[other].filter);
}

void displace(const BodyKind& kind, Pose& pose, const Vec3& shift, const Quat& turn) {
    const Quat rotation = normalized(turn * pose.rotation);
    pose.position += shift + (rotate(pose.rotation, kind.center) - rotate(rotation, kind.center));
    pose.rotation = rotation;
}

void apply_impulse(const BodyKind& kind, BodyState& state, std::size_t body, const Wrench& impulse) {
    state.velocity[body] += impulse.linear / kind.mass;
    state.angular_velocity[body] += kind.inverse_inertia_at(state.pose[body].rotation) * impulse.angular;
}

Statistics statistics(const Bodies& bodies, const BodyState& state, const Vec3& gravity, std::size_t first,
                      std::size_t count) {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Statistics sum;
        for (std::size_t body = first + begin; body < first + end; ++body) {
            const BodyKind& kind = bodies[body];
            const Pose& pose = state.pose[body];
            const Vec3 center = pose.to_world(kind.center), &velocity = state.velocity[body];
            const Vec3 own_spin = rotate(inverse(pose.rotation), state.angular_velocity[body]);
            const Vec3 own_momentum = kind.inertia * own_spin, momentum = velocity * kind.mass;
            sum = joined(sum, {0.5 * (dot(momentum, velocity) + dot(own_momentum, own_spin)),
                               -kind.mass * dot(gravity, center), momentum,
                               cross(center, momentum) + rotate(pose.rotation, own_momentum),
                               state.penetration[body], length(velocity)});
        }
        return sum;
    };
    return parallel_reduce(count, 256, Statistics{}, of_block, joined);
}

}  // namespace sim::rigid
