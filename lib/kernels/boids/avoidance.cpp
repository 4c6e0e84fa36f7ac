#include "kernels/boids/avoidance.hpp"

namespace sim::boids {
namespace {

/// Gathers the surfaces that threaten a boid. Turning toward the sum of their normals, rather than from each
/// in turn, leads out of a corner.
class Threats {
public:
    /// The urgency is from 0 to 1.
    void add(const Vec3& normal, double urgency) {
        away_ += normal * urgency;
        urgency_ = max(urgency_, urgency);
    }

    /// Braking alone would not do: a boid at its least speed can only turn.
    Vec3 escape(const Agility& agility, const Boid& boid) const {
        if (urgency_ == 0) return {};
        const Vec3 away = normalized(away_), heading = normalized(boid.velocity);
        const double head_on = max(-dot(away, heading), 0.0);
        const Vec3 sideways = away + heading * head_on;
        const Vec3 turn =
            squared_length(sideways) > 1e-12 ? normalized(sideways) : any_perpendicular(heading);
        return normalized(turn + away * head_on) * (urgency_ * agility.max_acceleration);
    }

private:
    Vec3 away_;
    double urgency_ = 0;
};

struct Touch {
    double travel;  ///< m
    Vec3 normal;
};

/// The first place at which a ball that moves along `direction` runs into the collider.
std::optional<Touch> sweep_ball(const Collider& collider, const Vec3& start, const Vec3& direction,
                                double reach, double radius) {
    constexpr double most_samples = 256;
    const double least_stride = max(radius / 2, reach / most_samples);
    for (double travel = 0; travel < reach;) {
        const SurfaceDistance found =
            collider.distance_to(start + direction * travel, reach - travel + radius);
        const double gap = found.distance - radius, approach = -dot(found.normal, direction);
        if (gap <= 0 && approach > 0) return Touch{max(travel + gap / approach, 0.0), found.normal};
        travel += max(gap, least_stride);
    }
    return std::nullopt;
}

void look_ahead(const Agility& agility, const Boid& boid, const Collider& collider, const AvoidObstacles& how,
                Threats& threats) {
    const Vec3 velocity = boid.velocity - collider.velocity_at(boid.position),
               direction = normalized(velocity);
    const double speed = length(velocity), clearance = how.clearance.value_or(0);
    // A turn that shares the acceleration with braking is this much wider than the tightest.
    constexpr double widest_turn = 1.5;
    const double turning = widest_turn * square(speed) / agility.max_acceleration + speed * agility.step;
    const double warning = speed * how.look_ahead, reach = turning + warning;

    const SurfaceDistance here = collider.distance_to(boid.position, reach + clearance);
    if (here.distance > reach + clearance) return;
    if (here.distance < clearance) threats.add(here.normal, min(2 * (1 - here.distance / clearance), 1.0));

    const std::optional<Touch> first = sweep_ball(collider, boid.position, direction, reach, clearance);
    if (!first) return;
    const double urgency = first->travel <= turning ? 1 : (reach - first->travel) / warning;
    threats.add(first->normal, urgency);

    // The other wall of a corner lies where the boid would slide to.
    const Vec3 slide = normalized(direction - first->normal * dot(direction, first->normal));
    const Vec3 beside = boid.position + direction * first->travel + first->normal * (clearance / 2);
    if (const auto second = sweep_ball(collider, beside, slide, reach - first->travel, clearance)) {
        threats.add(second->normal, urgency);
    }
}

}  // namespace

Vec3 avoid_obstacles(const Agility& agility, const Boid& boid, std::span<const Collider> colliders,
                     const AvoidObstacles& how) {
    Threats threats;
    for (const Collider& collider : colliders) look_ahead(agility, boid, collider, how, threats);
    return threats.escape(agility, boid);
}

Vec3 stay_inside(const Agility& agility, const Boid& boid, const Bounds& box, double margin) {
    Threats threats;
    for (int axis = 0; axis < 3; ++axis) {
        const double soft_zone = min(margin, box.size()[axis] / 4);
        for (const double outward : {-1.0, 1.0}) {
            const double gap = outward * ((outward < 0 ? box.low : box.high)[axis] - boid.position[axis]);
            const double speed = max(outward * boid.velocity[axis], 0.0);
            // In a corner the walls share the acceleration, so allow for twice the radius of the turn.
            const double turning = 2 * square(speed) / agility.max_acceleration + speed * agility.step;
            if (gap >= turning + soft_zone) continue;
            Vec3 normal;
            normal[axis] = -outward;
            threats.add(normal, min((turning + soft_zone - gap) / soft_zone, 1.0));
        }
    }
    return threats.escape(agility, boid);
}

}  // namespace sim::boids
