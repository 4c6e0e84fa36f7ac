// Rigid bodies as every solver sees them: what they are made of, and where they are.
#pragma once

#include <algorithm>
#include <optional>

#include "kernels/core/state.hpp"
#include "kernels/coupling/bodies.hpp"
#include "kernels/geometry/shapes/mass.hpp"
#include "kernels/rigid/settings.hpp"

namespace sim::rigid {

using coupling::Wrench;

/// What bodies pass through.
struct CollisionFilter {
    std::string name;                      ///< by which others ignore these bodies
    std::vector<std::string> ignored;      ///< names, in order
    std::vector<std::uint32_t> colliders;  ///< the indices of those that are ignored, in order

    bool ignores(const std::string& other) const { return std::ranges::binary_search(ignored, other); }
    bool excludes(const CollisionFilter& other) const { return ignores(other.name) || other.ignores(name); }
    bool ignores_collider(std::uint32_t index) const { return std::ranges::binary_search(colliders, index); }
};

/// What bodies of one shape share, whatever they are made of.
struct BodyShape {
    /// `notices` gets a sentence for each repair of a mesh.
    BodyShape(const Shape& shape, std::vector<std::string>& notices);

    MassProperties unit;
    std::shared_ptr<const Solid> solid;
};

/// What the bodies of one object share. Vectors are in the axes that the shape's pose is given in.
struct BodyKind {
    /// `shape` is that of the settings.
    BodyKind(const BodySettings& settings, const BodyShape& shape);

    std::shared_ptr<const Solid> solid;
    Surface surface;
    double linear_damping = 0;   ///< 1/s
    double angular_damping = 0;  ///< 1/s
    Track<Vec3> force, torque;   ///< N and N·m
    double volume = 0;           ///< m³
    double mass = 0;             ///< kg
    Vec3 center;                 ///< m, of mass
    Mat3 inertia;                ///< kg·m², about `center`
    Vec3 moments;                ///< kg·m², about the principal axes
    Quat axes;                   ///< turns x, y and z onto the principal axes
    /// m: about the body's least width. Every tolerance is a share of it.
    double size = 0;
    /// m: the same, but a sheet or a needle is not taken to be thicker than it is.
    double thickness = 0;
    bool has_given_inertia = false;  ///< in place of the shape's
    CollisionFilter filter;
    Lifetime lifetime;
    bool is_away = false;  ///< whether the present time is outside the lifetime

    /// The means of the force and the torque over a step.
    Wrench load_in(const Step& step) const {
        return {mean_between(force, step.start_time, step.end_time),
                mean_between(torque, step.start_time, step.end_time)};
    }

    /// Returns the inverse inertia in world axes, for a body with the given rotation.
    Mat3 inverse_inertia_at(const Quat& rotation) const;
};

/// The constant model.
struct Bodies {
    std::vector<BodyKind> kinds;
    std::vector<std::uint32_t> kind_of;  ///< for each body

    std::size_t count() const { return kind_of.size(); }
    const BodyKind& operator[](std::size_t body) const { return kinds[kind_of[body]]; }
    /// Whether a body passes through another, or through a collider, which are numbered after the bodies.
    bool ignore(std::uint32_t body, std::uint32_t other) const;
};

struct BodyState {
    std::vector<Pose> pose;              ///< of the shape's axes, whose origin need not be the centre of mass
    std::vector<Vec3> velocity;          ///< m/s, of the centre of mass
    std::vector<Vec3> angular_velocity;  ///< rad/s, in world axes
    std::vector<double> penetration;     ///< m: the deepest overlap that the last step left

    void add(const Pose& place, const Vec3& linear = {}, const Vec3& angular = {}) {
        pose.push_back(place);
        velocity.push_back(linear);
        angular_velocity.push_back(angular);
        penetration.push_back(0);
    }

    void list_fields(const StateVisitor& visit) {
        visit("pose", pose);
        visit("velocity", velocity);
        visit("angular_velocity", angular_velocity);
        visit("penetration", penetration);
    }
};

/// Moves the centre of mass by `shift`, and turns the body about it by `turn`, in world axes.
void displace(const BodyKind& kind, Pose& pose, const Vec3& shift, const Quat& turn);

/// `impulse` is in N·s, and in N·m·s about the centre of mass.
void apply_impulse(const BodyKind& kind, BodyState& state, std::size_t body, const Wrench& impulse);

/// Sums and maxima over some bodies.
struct Statistics {
    double kinetic_energy = 0;    ///< J
    double potential_energy = 0;  ///< J
    Vec3 momentum;                ///< kg·m/s
    Vec3 angular_momentum;        ///< kg·m²/s, about the world's origin
    double max_penetration = 0;   ///< m
    double max_speed = 0;         ///< m/s
};

/// Returns the statistics of the `count` bodies from `first` on.
Statistics statistics(const Bodies& bodies, const BodyState& state, const Vec3& gravity, std::size_t first,
                      std::size_t count);

}  // namespace sim::rigid
