#include "kernels/particles/supports.hpp"

#include <algorithm>

namespace sim::particles {
namespace {

/// The least speed at which a particle escapes some surfaces, over that of the fastest of them. A closing
/// wedge drives it out at its own speed over its angle.
double leverage_of(std::span<Constraint> surfaces) {
    double fastest = 0;
    for (const Constraint& each : surfaces) fastest = max(fastest, length(each.surface_motion));
    if (fastest == 0) return 0;
    const std::optional<Vec3> slowest_escape = project(surfaces, {});
    return slowest_escape ? length(*slowest_escape) / fastest : infinity;
}

/// Whether a wedge is narrower than twice the angle of friction, so that it grips what it would shoot out.
bool is_self_locking(std::span<Constraint> surfaces) {
    constexpr double least_leverage = 2;  // a wider wedge only pushes a particle along
    const double friction = min(std::ranges::min(surfaces, {}, &Constraint::friction).friction, 1.0);
    const double leverage = leverage_of(surfaces);
    return leverage > least_leverage && 2 * friction * leverage > 1 + square(friction);
}

}  // namespace

bool is_crushing(std::span<Constraint> surfaces) {
    constexpr double most_leverage = 20;  // that of a wedge of 3°
    return leverage_of(surfaces) > most_leverage;
}

Constraint Supports::velocity_constraint(const Contact& contact, const Vec3& normal, const Vec3& point,
                                         double time) const {
    const Vec3 velocity = contact.obstacle->velocity_at(contact.feature, point, time);
    return {normal, dot(normal, velocity), velocity, surface_at(contact).friction};
}

bool Supports::contains(const Contact& contact) const {
    return std::ranges::any_of(contacts_, [&](const Contact& each) {
        return each.obstacle == contact.obstacle && each.feature == contact.feature;
    });
}

Slide Supports::hold(const Leg& leg, double radius, bool may_shorten, Kinematics<double>& end) {
    const Slide slide = hold_position(leg, radius + skin, end.position);
    if (slide != Slide::held) return slide;
    if (may_shorten && lifts_off(leg, radius + skin, end.position)) return Slide::too_long;
    return hold_velocity(leg, end);
}

// A support is the tangent plane that moves with its obstacle. A hollow one would then be met again within a
// millimetre, so it pushes along its first normal until the leg ends on the curved surface itself, as in
// SHAKE.
Slide Supports::hold_position(const Leg& leg, double clearance, Vec3& position) {
    constexpr int most_iterations = 8;
    constexpr double least_cosine = 0.995;  // of the turn in a leg: 0.1 rad
    constraints_.clear();
    for (const Contact& contact : contacts_) {
        const Obstacle& obstacle = *contact.obstacle;
        const Vec3 carried = obstacle.carried(contact.feature, leg.from, leg.start_time, leg.end_time);
        const SurfaceDistance plane = contact.is_hollow() || !obstacle.is_moving()
                                          ? contact.plane
                                          : obstacle.carried_plane(contact, carried, leg);
        constraints_.push_back({plane.normal,
                                dot(plane.normal, carried - leg.from) + clearance - plane.distance,
                                carried - leg.from, surface_at(contact).friction});
    }
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        const std::optional<Vec3> move = project_with_friction(constraints_, leg.to - leg.from);
        if (!move) return iteration == 0 ? Slide::crushed : Slide::too_long;
        position = leg.from + *move;
        bool has_settled = true;
        for (std::size_t i = 0; i < contacts_.size(); ++i) {
            const Contact& contact = contacts_[i];
            if (!contact.is_hollow()) continue;
            const SurfaceDistance found =
                contact.obstacle->distance_to(contact.feature, position, leg.end_time);
            const double separation = found.distance - clearance,
                         cosine = dot(found.normal, contact.plane.normal);
            if ((constraints_[i].push > 0 ? abs(separation) : -separation) < skin / 8) continue;
            if (cosine < least_cosine) return Slide::too_long;
            constraints_[i].least = dot(contact.plane.normal, *move) - separation / cosine;
            has_settled = false;
        }
        if (has_settled) break;
    }
    return Slide::held;  // friction in a wedge can keep it from settling; the sweep then judges the path
}

/// Whether the particle was held up by a tangent plane where the surface itself had fallen away.
bool Supports::lifts_off(const Leg& leg, double clearance, const Vec3& position) const {
    constexpr double most_lift = 1e-5;  // m
    for (std::size_t i = 0; i < contacts_.size(); ++i) {
        const Contact& contact = contacts_[i];
        if (constraints_[i].push == 0 || contact.is_hollow() || contact.obstacle->is_plane()) continue;
        if (distance(position - leg.from, constraints_[i].surface_motion) < most_lift) continue;
        if (!contact.obstacle->is_within(clearance + most_lift, position, leg.end_time)) return true;
    }
    return false;
}

Slide Supports::hold_velocity(const Leg& leg, Kinematics<double>& end) {
    first_normals_.clear();
    bool has_turned = false;
    for (std::size_t i = 0; i < contacts_.size(); ++i) {
        if (constraints_[i].push == 0) continue;
        const auto& [obstacle, feature, plane] = contacts_[i];
        const bool is_hollow = contacts_[i].is_hollow();
        const Vec3 first = constraints_[i].normal;
        const Vec3 last =
            is_hollow ? obstacle->distance_to(feature, end.position, leg.end_time).normal : first;
        constraints_[first_normals_.size()] =
            velocity_constraint(contacts_[i], last, end.position, leg.end_time);
        first_normals_.push_back(first);
        has_turned = has_turned || is_hollow;
    }
    constraints_.resize(first_normals_.size());
    if (constraints_.size() > 1 && is_crushing(constraints_)) return Slide::crushed;
    if (constraints_.size() > 1 && is_self_locking(constraints_)) {
        // Nothing stops a collider, so the particle is moved aside, but it gains no speed by that.
        const auto speed_of = [](const Constraint& each) { return length(each.surface_motion); };
        end.velocity = std::ranges::min(constraints_, {}, speed_of).surface_motion;
        return Slide::held;
    }

    // A push along the mean of the first and last normals turns the velocity and keeps the speed.
    Vec3 velocity = end.velocity;
    if (has_turned && project(constraints_, velocity)) {
        for (std::size_t i = 0; i < constraints_.size(); ++i) {
            const double cosine = dot(first_normals_[i], constraints_[i].normal);
            velocity +=
                (first_normals_[i] - constraints_[i].normal * cosine) * (constraints_[i].push / (1 + cosine));
        }
    }
    const std::optional<Vec3> held = project_with_friction(constraints_, velocity);
    if (!held) return Slide::crushed;
    end.velocity = *held;
    return Slide::held;
}

}  // namespace sim::particles
