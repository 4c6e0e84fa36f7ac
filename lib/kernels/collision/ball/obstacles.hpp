// A collider, a body or a cloth as particles and boids meet it during one step. A ball's whole path is
// tested, so none tunnels.
#pragma once

#include <optional>

#include "kernels/collision/ball/sweep.hpp"
#include "kernels/geometry/search/nearby_items.hpp"
#include "kernels/geometry/shapes/collider.hpp"

namespace sim::collision::ball {

/// Balls rest this far above a surface, so that rounding never puts one behind a sheet; m.
inline constexpr double skin = 1e-6;

/// No path takes a ball nearer to a surface than this; m.
inline constexpr double least_separation = skin / 2;

/// Whether the box around a straight path comes within `reach` of `bounds` along every axis.
template <class T>
SIM_INLINE auto passes_near(const Bounds& bounds, const Vector3<T>& from, const Vector3<T>& to,
                            const T& reach) {
    const Vector3<T> apart = max(bounds.low.as<T>() - max(from, to), min(from, to) - bounds.high.as<T>());
    return max(apart.x, max(apart.y, apart.z)) < reach;
}

/// A straight part of a ball's way through a step. Its times are seconds into the step.
struct Leg {
    Vec3 from, to;
    double start_time = 0, end_time = 0;
};

class Obstacle;

/// A feature of an obstacle that is in a ball's way.
struct Contact {
    const Obstacle* obstacle = nullptr;
    Feature feature;
    /// The plane that the ball would touch, seen from its centre, both as they are at the start of the leg.
    SurfaceDistance plane;

    bool is_half_space() const { return feature.part->kind == Part::Kind::half_space; }
    bool is_hollow() const { return feature.part->kind == Part::Kind::hollow; }
};

struct Hit {
    Contact contact;
    double fraction = 0;  ///< of the leg; 0 if the ball starts with an overlap
};

/// Its places and directions are in world axes, and its times are seconds into the step. The collider must
/// outlive it.
class Obstacle {
public:
    Obstacle(const Collider& collider, double step_duration, PartCache& cache);

    /// False only if a ball that flies straight between these places during the step cannot touch it.
    template <class T>
    SIM_INLINE auto may_stop(const Vector3<T>& from, const Vector3<T>& to, const T& radius) const {
        const T reach = radius + T(skin);
        if (is_still_plane_) return dot(part_.plane.normal.as<T>(), to) - T(part_.plane.offset) < reach;
        return passes_near(swept_, from, to, reach);
    }

    /// The first impact of a ball whose path is straight in the collider's axes.
    std::optional<Hit> sweep(const Leg& leg, double radius) const;

    SurfaceDistance distance_to(const Feature& feature, const Vec3& point, double time) const;
    /// Whether any of the collider is within `reach` of the point.
    bool is_within(double reach, const Vec3& point, double time) const;

    /// Where a point gets to between two times, if it moves with the feature.
    Vec3 carried(const Feature& feature, const Vec3& point, double from, double to) const {
        return is_moving_
                   ? pose_at(to).to_world(carried_locally(feature, pose_at(from).to_local(point), from, to))
                   : point;
    }
    /// The contact's plane at the end of the leg, from the `carried` start.
    SurfaceDistance carried_plane(const Contact& contact, const Vec3& carried_start, const Leg& leg) const;
    Vec3 velocity_at(const Feature& feature, const Vec3& point, double time) const {
        return is_moving_ ? moving_velocity_at(feature, point, time) : Vec3{};
    }

    const Collider& collider() const { return *collider_; }
    double thickness() const { return collider_->thickness; }
    /// Bounds all that it touches in the step.
    const Bounds& swept() const { return swept_; }
    bool is_moving() const { return is_moving_; }
    bool is_plane() const { return part_.kind == Part::Kind::half_space; }
    /// rad/s
    double spin() const { return spin_; }

private:
    Pose pose_at(double time) const;
    Sweep sweep_in_own_axes(const Vec3& from, const Vec3& to, double start_time, double end_time) const;
    Vec3 carried_locally(const Feature& feature, const Vec3& local, double from, double to) const;
    Vec3 moving_velocity_at(const Feature& feature, const Vec3& point, double time) const;

    const Collider* collider_;
    Part part_;                              ///< at the start of the step
    std::shared_ptr<const Solid> deformed_;  ///< at the end of the step; null unless it changes shape
    Bounds swept_;
    double duration_, spin_;
    bool is_moving_;
    bool is_still_plane_;  ///< the commonest collider has no bounds to test, and is kept in world axes
};

/// All the obstacles of a step. Finding those near a place takes the logarithm of their number.
class Obstacles {
public:
    Obstacles() = default;
    Obstacles(std::span<const Collider> colliders, double step_duration, PartCache& cache);

    bool empty() const { return all_.empty(); }

    /// False only if no obstacle may stop the ball.
    template <class T>
    SIM_INLINE auto may_stop(const Vector3<T>& from, const Vector3<T>& to, const T& radius) const {
        auto may = radius < T(0);  // false, for one ball or for lanes of them
        if (nearby_.listed().size() < all_.size())
            may = passes_near(nearby_.unlisted_bounds(), from, to, radius + T(skin));
        for (const std::uint32_t index : nearby_.listed())
            may = may || all_[index].may_stop(from, to, radius);
        return may;
    }

    /// rad/s of the one that turns fastest.
    double top_spin() const { return top_spin_; }
    /// m/s that no point of a finite obstacle exceeds.
    double top_speed() const { return top_speed_; }

    /// The first hit among the obstacles for which `counts(obstacle)` is true.
    template <class Counts>
    std::optional<Hit> first_hit(const Leg& leg, double radius, const Counts& counts) const {
        std::optional<Hit> first;
        for_each_in_way(leg.from, leg.to, radius, [&](const Obstacle& obstacle) {
            if (!counts(obstacle)) return;
            const std::optional<Hit> hit = obstacle.sweep(leg, radius);
            if (hit && (!first || hit->fraction < first->fraction)) first = hit;
        });
        return first;
    }
    std::optional<Hit> first_hit(const Leg& leg, double radius) const {
        return first_hit(leg, radius, [](const Obstacle&) { return true; });
    }

    /// Calls `visit(obstacle)` for each that comes within `reach` of the point, and for some others.
    template <class Visit>
    void for_each_near(const Vec3& point, double reach, const Visit& visit) const {
        nearby_.for_each_near(Bounds{point, point}.grown(reach),
                              [&](std::uint32_t index) { visit(all_[index]); });
    }

    /// Calls `visit(obstacle)` for each that may stop the ball.
    template <class Visit>
    void for_each_in_way(const Vec3& from, const Vec3& to, double radius, const Visit& visit) const {
        nearby_.for_each_near(Bounds{min(from, to), max(from, to)}.grown(radius + skin),
                              [&](std::uint32_t index) {
                                  if (all_[index].may_stop(from, to, radius)) visit(all_[index]);
                              });
    }

private:
    std::vector<Obstacle> all_;
    NearbyItems nearby_;
    double top_spin_ = 0, top_speed_ = 0;
};

}  // namespace sim::collision::ball
