#include "kernels/collision/ball/obstacles.hpp"

#include <cassert>

#include "kernels/geometry/shapes/primitive_distance.hpp"

namespace sim::collision::ball {
namespace {

Bounds swept_bounds(const Collider& collider, double seconds) {
    const Bounds bounds = collider.bounds();
    return bounds.is_finite() ? bounds.grown(collider.top_speed() * seconds) : bounds;
}

}  // namespace

Obstacle::Obstacle(const Collider& collider, double step_duration, PartCache& cache)
    : collider_(&collider),
      part_(cache.part_for(collider.solid_now())),
      deformed_(collider.deformation ? collider.after(step_duration).solid_now() : nullptr),
      swept_(swept_bounds(collider, step_duration)),
      duration_(step_duration),
      spin_(length(collider.angular_velocity)),
      is_moving_(collider.is_moving()),
      is_still_plane_(!is_moving_ && is_plane()) {
    assert(collider.thickness == 0 || part_.kind == Part::Kind::mesh);
    if (!is_still_plane_) return;
    const SurfaceDistance origin = collider.distance_to({});
    part_.plane = {origin.normal, -origin.distance};
}

Pose Obstacle::pose_at(double time) const {
    const Pose& start = collider_->pose;
    return {start.position + collider_->velocity * time,
            spin_ == 0 ? start.rotation
                       : from_rotation_vector(collider_->angular_velocity * time) * start.rotation};
}

Sweep Obstacle::sweep_in_own_axes(const Vec3& from, const Vec3& to, double start_time,
                                  double end_time) const {
    if (!deformed_ || end_time == 0) return {from, to - from};
    return {from, to - from, 0, deformed_->surface(), start_time / duration_, end_time / duration_};
}

std::optional<Hit> Obstacle::sweep(const Leg& leg, double radius) const {
    if (is_still_plane_) {
        const SurfaceDistance plane = sim::distance_to(part_.plane, leg.from);
        const double first_separation = plane.distance - radius;
        const double last_separation = sim::distance_to(part_.plane, leg.to).distance - radius;
        if (first_separation <= contact_tolerance) return Hit{{this, {&part_}, plane}};
        if (!(last_separation < 0)) return std::nullopt;
        return Hit{{this, {&part_}, plane}, first_separation / (first_separation - last_separation)};
    }
    const Pose start = pose_at(leg.start_time);
    Sweep sweep = sweep_in_own_axes(start.to_local(leg.from), pose_at(leg.end_time).to_local(leg.to),
                                    leg.start_time, leg.end_time);
    sweep.radius = radius + thickness();
    const std::optional<Impact> impact = first_impact(part_, sweep);
    if (!impact) return std::nullopt;
    // The tangent plane at the impact, unlike the nearest one at the start, is not tilted by a seam on the
    // way.
    SurfaceDistance plane = impact->surface;
    plane.distance -= dot(plane.normal, sweep.path) * impact->fraction;
    if (sweep.deformed != nullptr && impact->fraction > 0) plane = ball::distance_to(impact->feature, sweep);
    return Hit{{this, impact->feature, {plane.distance - thickness(), rotate(start.rotation, plane.normal)}},
               impact->fraction};
}

SurfaceDistance Obstacle::carried_plane(const Contact& contact, const Vec3& carried_start,
                                        const Leg& leg) const {
    if (deformed_) return distance_to(contact.feature, carried_start, leg.end_time);
    if (spin_ == 0) return contact.plane;
    const Quat turn = from_rotation_vector(collider_->angular_velocity * (leg.end_time - leg.start_time));
    return {contact.plane.distance, rotate(turn, contact.plane.normal)};
}

SurfaceDistance Obstacle::distance_to(const Feature& feature, const Vec3& point, double time) const {
    if (is_still_plane_) return sim::distance_to(part_.plane, point);
    const Pose pose = pose_at(time);
    const Vec3 local = pose.to_local(point);
    const SurfaceDistance found = ball::distance_to(feature, sweep_in_own_axes(local, local, time, time));
    return {found.distance - thickness(), rotate(pose.rotation, found.normal)};
}

bool Obstacle::is_within(double reach, const Vec3& point, double time) const {
    const Vec3 local = pose_at(time).to_local(point);
    reach += thickness();
    const SurfaceDistance found =
        deformed_ ? collider_->deformation->distance_to(local, reach, collider_->elapsed + time)
                  : collider_->solid->distance_to(local, reach);
    return found.distance <= reach;
}

/// Where the collider changes shape, a point goes with the nearest point of the triangle.
Vec3 Obstacle::carried_locally(const Feature& feature, const Vec3& local, double from, double to) const {
    if (!deformed_) return local;
    const auto [a, b, c] = corners_of(feature, deformed_->surface(), from / duration_);
    const auto [next_a, next_b, next_c] = corners_of(feature, deformed_->surface(), to / duration_);
    return local + closest_on_triangle(local, a, b, c).weights * Mat3{next_a - a, next_b - b, next_c - c};
}

Vec3 Obstacle::moving_velocity_at(const Feature& feature, const Vec3& point, double time) const {
    const Vec3 origin = collider_->pose.position + collider_->velocity * time;
    const Vec3 rigid = collider_->velocity + cross(collider_->angular_velocity, point - origin);
    if (!deformed_) return rigid;
    const Pose pose = pose_at(time);
    const Vec3 local = pose.to_local(point);
    return rigid +
           rotate(pose.rotation, carried_locally(feature, local, time, time + duration_) - local) / duration_;
}

Obstacles::Obstacles(std::span<const Collider> colliders, double step_duration, PartCache& cache) {
    std::vector<Bounds> swept;
    swept.reserve(colliders.size());
    all_.reserve(colliders.size());
    for (const Collider& collider : colliders) {
        const Obstacle& obstacle = all_.emplace_back(collider, step_duration, cache);
        swept.push_back(obstacle.swept());
        top_spin_ = max(top_spin_, obstacle.spin());
        if (obstacle.swept().is_finite()) top_speed_ = max(top_speed_, collider.top_speed());
    }
    nearby_ = NearbyItems(swept);
}

}  // namespace sim::collision::ball
