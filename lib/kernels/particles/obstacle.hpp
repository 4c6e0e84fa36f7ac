// A collider as particles meet it during one step. A particle's whole path is tested, so none tunnels.
#pragma once

#include <optional>

#include "kernels/geometry/collider.hpp"
#include "kernels/geometry/nearby_items.hpp"

namespace sim::particles {

/// Particles rest this far above a surface, so that rounding never puts one behind a sheet; m.
inline constexpr double skin = 1e-6;

/// Where a particle's centre is stopped, with the collider as it stands at the end of the step.
struct Contact {
    Vec3 point;
    Vec3 normal;
};

/// Whether the box around a straight path comes within `reach` of `bounds` along every axis.
template <class T>
SIM_INLINE auto passes_near(const Bounds& bounds, const Vector3<T>& from, const Vector3<T>& to,
                            const T& reach) {
    const Vector3<T> gap = max(bounds.low.as<T>() - max(from, to), min(from, to) - bounds.high.as<T>());
    return max(gap.x, max(gap.y, gap.z)) < reach;
}

class Obstacle {
public:
    Obstacle(const Collider& collider, const Surface& particle_surface, double step_duration);

    /// False only if a particle that flies straight between these places during the step cannot touch it.
    template <class T>
    SIM_INLINE auto may_stop(const Vector3<T>& from, const Vector3<T>& to, const T& radius) const {
        const T reach = radius + T(skin);
        if (still_plane_) return dot(still_plane_->normal.as<T>(), to) - T(still_plane_->offset) < reach;
        return passes_near(swept_, from, to, reach);
    }

    /// Where a point would be at the end of the step had it moved with the collider for the last `seconds`.
    Vec3 carried(const Vec3& point, double seconds) const {
        return is_moving_ ? carry(point, at_end_.after(-seconds), at_end_) : point;
    }
    /// The inverse of `carried`.
    Vec3 carried_back(const Vec3& point, double seconds) const {
        return is_moving_ ? carry(point, at_end_, at_end_.after(-seconds)) : point;
    }

    /// The first contact of a ball on a straight path past the collider at the end of the step. A ball that
    /// starts inside and would end there is stopped at the nearest surface.
    std::optional<Contact> sweep(const Vec3& from, const Vec3& to, double radius) const;

    /// Of all that it touches in the step.
    const Bounds& swept() const { return swept_; }
    Vec3 velocity_at(const Vec3& point) const { return at_end_.velocity_at(point); }
    const Surface& surface() const { return at_end_.surface; }

private:
    struct MeshCrossing {
        double fraction = infinity;  ///< of the path
        Vec3 normal;                 ///< faces the start of the path
    };

    /// Where the collider changes shape, a point goes with the nearest point of its surface.
    static Vec3 carry(const Vec3& point, const Collider& from, const Collider& to);
    MeshCrossing first_crossing(const Vec3& from, const Vec3& to) const;

    Collider at_end_;  ///< its surface is combined with that of the particles
    Bounds swept_;
    std::optional<Plane> still_plane_;  ///< the commonest collider has no bounds to test
    bool is_moving_, is_convex_;
};

/// All the obstacles of a step.
class Obstacles {
public:
    Obstacles(std::span<const Collider> colliders, const Surface& particle_surface, double step_duration);

    /// False only if that of every obstacle is.
    template <class T>
    SIM_INLINE auto may_stop(const Vector3<T>& from, const Vector3<T>& to, const T& radius) const {
        auto may = passes_near(nearby_.unlisted_bounds(), from, to, radius + T(skin));
        for (const std::uint32_t index : nearby_.listed())
            may = may || all_[index].may_stop(from, to, radius);
        return may;
    }

    /// Calls `visit(obstacle)` for each that may stop the particle.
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
};

}  // namespace sim::particles
