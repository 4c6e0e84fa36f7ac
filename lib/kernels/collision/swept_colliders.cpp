#include "kernels/collision/swept_colliders.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/collision/broad_phase.hpp"

namespace sim::collision {

SweptBody swept_collider(const Collider& collider, const CollisionShape& shape) {
    return {.shape = &shape,
            .surface = collider.surface,
            .pose = collider.pose,
            .center = collider.pose.position,
            .velocity = collider.velocity,
            .spin = collider.angular_velocity,
            .spin_rate = length(collider.angular_velocity),
            .is_collider = true,
            .is_at_rest = !collider.is_moving(),
            .deforming = collider.deformation ? &collider : nullptr};
}

double least_size_near(const Collider& collider, std::span<const SweptBody> bodies, const Step& step) {
    if (!collider.deformation) return infinity;
    const Bounds bounds = collider.bounds();
    const double own_speed = collider.top_speed();
    double least = infinity;
    for (const SweptBody& body : bodies) {
        const double speed = own_speed + length(body.velocity) + length(step.gravity) * step.duration;
        if (bounds.squared_distance_to(body.center) < square(2 * (body.shape->reach + speed * step.duration)))
            least = min(least, body.shape->size);
    }
    return least;
}

std::vector<double> least_sizes_near(std::span<const Collider> colliders, std::span<const SweptBody> bodies,
                                     const Step& step) {
    constexpr int few = 32;  // a tree of the bodies costs about as much as this many passes over them
    std::vector<double> sizes(colliders.size(), infinity);
    if (std::ranges::count_if(colliders, [](const Collider& each) { return each.deformation != nullptr; }) <=
        few) {
        for (std::size_t index = 0; index < colliders.size(); ++index)
            sizes[index] = least_size_near(colliders[index], bodies, step);
        return sizes;
    }
    constexpr double share = 2.01;  // that of least_size_near, with room for rounding
    std::vector<Bounds> ranges;
    ranges.reserve(bodies.size());
    for (const SweptBody& body : bodies) {
        const double speed = length(body.velocity) + length(step.gravity) * step.duration;
        ranges.push_back(
            Bounds{body.center, body.center}.grown(share * (body.shape->reach + speed * step.duration)));
    }
    const Bvh tree(ranges);
    for (std::size_t index = 0; index < colliders.size(); ++index) {
        const Collider& collider = colliders[index];
        if (!collider.deformation) continue;
        tree.for_each_near(
            collider.bounds().grown(share * collider.top_speed() * step.duration), [&](std::uint32_t body) {
                sizes[index] = min(sizes[index], least_size_near(collider, bodies.subspan(body, 1), step));
            });
    }
    return sizes;
}

void SweptColliders::Trend::note(const Vec3& value, double duration) {
    const Vec3 new_rate = (value - last) / duration;
    // That is the rate between the last step and this one, so it is carried half a step on.
    rate = distance(new_rate, last_rate) < length(new_rate) / 2 ? mix(last_rate, new_rate, 1.5) : Vec3{};
    last = value;
    last_rate = new_rate;
}

void SweptColliders::note_velocities(std::span<const Collider> colliders, double duration) {
    assert(colliders.size() == trends_.size() && duration > 0);
    for (std::size_t index = 0; index < colliders.size(); ++index) {
        trends_[index][0].note(colliders[index].velocity, duration);
        trends_[index][1].note(colliders[index].angular_velocity, duration);
    }
}

Collider SweptColliders::during(std::size_t index, const Collider& collider, double delay, double interval,
                                double step_duration) const {
    Collider later = collider.after(delay);
    if (!collider.is_moving()) return later;
    const Vec3 &acceleration = trends_[index][0].rate, &spin_up = trends_[index][1].rate;
    const double lead = delay * (delay - step_duration) / 2, middle = delay + (interval - step_duration) / 2;
    later.pose = {later.pose.position + acceleration * lead, turn_by(spin_up * lead) * later.pose.rotation};
    later.velocity += acceleration * middle;
    later.angular_velocity += spin_up * middle;
    return later;
}

void SweptColliders::place(std::span<const Collider> colliders, double delay, const Step& part,
                           std::span<const SweptBody> bodies) {
    colliders_.resize(colliders.size());
    swept_bodies_.resize(colliders.size());
    duration_ = part.duration;
    for (std::size_t index = 0; index < colliders.size(); ++index)
        colliders_[index] = colliders[index].after(delay);
    const std::vector<double> sizes_near = least_sizes_near(colliders_, bodies, part);
    ColliderShape::Known known;
    for (std::size_t index = 0; index < colliders.size(); ++index) {
        const Collider& collider = colliders_[index];
        swept_bodies_[index] =
            swept_collider(collider, shapes_[index].update(collider, sizes_near[index] < infinity, &known));
        check_speed(swept_bodies_[index]);
    }
    update_tree(part);
}

void SweptColliders::update_tree(const Step& part) {
    unbounded_.clear();
    bool has_changed = false;
    std::size_t count = 0;
    for (std::uint32_t index = 0; index < swept_bodies_.size(); ++index) {
        Bounds path = swept_bounds(swept_bodies_[index], part);
        if (!path.is_finite()) {
            unbounded_.push_back(index);
            continue;
        }
        const double radius = length(
            max(abs(path.low - swept_bodies_[index].center), abs(path.high - swept_bodies_[index].center)));
        path = path.grown((length(trends_[index][0].rate) + length(trends_[index][1].rate) * radius) *
                          square(duration_) / 8);
        if (count == paths_.size()) {
            paths_.emplace_back();
            bounded_.emplace_back();
        }
        has_changed = has_changed || path.low != paths_[count].low || path.high != paths_[count].high;
        paths_[count] = path;
        bounded_[count++] = index;
    }
    if (!has_changed && count == paths_.size()) return;
    paths_.resize(count);
    bounded_.resize(count);
    tree_ = Bvh(paths_);
}

/// With the step's mean velocity v and a steady acceleration a over its duration T, the path is x(t) = v t +
/// a t (t − T) / 2. It ends where v alone would, and strays from that line by at most a T² / 8.
SweptBody SweptColliders::at(std::size_t index, double seconds) const {
    SweptBody swept_body = swept_bodies_[index];
    if (swept_body.is_at_rest) return swept_body;
    const Vec3 &acceleration = trends_[index][0].rate, &spin_up = trends_[index][1].rate;
    swept_body.center += (swept_body.velocity + acceleration * ((seconds - duration_) / 2)) * seconds;
    swept_body.pose = {swept_body.center,
                       turn_by((swept_body.spin + spin_up * ((seconds - duration_) / 2)) * seconds) *
                           swept_body.pose.rotation};
    swept_body.velocity += acceleration * (seconds - duration_ / 2);
    swept_body.spin += spin_up * (seconds - duration_ / 2);
    swept_body.spin_rate = length(swept_body.spin);
    return swept_body;
}

}  // namespace sim::collision
