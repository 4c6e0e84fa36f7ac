#include "kernels/particles/bounce.hpp"

namespace sim::particles {
namespace {

/// In one step. A particle that needs more is wedged, and stays at its last contact.
constexpr int most_contacts = 16;

struct Hit {
    const Obstacle* obstacle = nullptr;
    Contact contact;
    Vec3 start;  ///< of the particle, carried along with the obstacle to the end of the step
};

Hit first_hit(std::span<const Obstacle> obstacles, const Particle& start, const Vec3& end, double seconds) {
    Hit first;
    double soonest = infinity;
    for (const Obstacle& obstacle : obstacles) {
        if (!obstacle.may_stop(start.position, end, start.radius)) continue;
        const Vec3 from = obstacle.carried(start.position, seconds);
        const std::optional<Contact> contact = obstacle.sweep(from, end, start.radius);
        if (!contact) continue;
        const double above = max(dot(from - contact->point, contact->normal), 0.0);
        const double fraction = above / (above + abs(dot(end - contact->point, contact->normal)) + skin);
        if (fraction >= soonest) continue;
        soonest = fraction;
        first = {&obstacle, *contact, from};
    }
    return first;
}

/// The change that friction makes to `motion` along a surface, given the push along the surface's normal.
Vec3 friction_against(const Vec3& motion, const Hit& hit, double push) {
    const Vec3 sliding = motion - hit.contact.normal * dot(motion, hit.contact.normal);
    const double size = length(sliding), most = hit.obstacle->surface().friction * push;
    return size > most ? sliding * (-most / size) : -sliding;
}

/// Ends a particle's approach to the surface, and gives back `restitution` of its speed.
void collide(Particle& particle, const Hit& hit, double restitution) {
    const Vec3 relative = particle.velocity - hit.obstacle->velocity_at(hit.contact.point);
    const double push = (1 + restitution) * max(-dot(relative, hit.contact.normal), 0.0);
    particle.velocity += hit.contact.normal * push + friction_against(relative, hit, push);
}

/// When the particle meets the surface, if it then leaves it for longer than a step's remaining `seconds`.
std::optional<double> time_of_bounce(const Hit& hit, const Particle& start, const Particle& end,
                                     double seconds) {
    const auto& [point, normal] = hit.contact;
    const double restitution = hit.obstacle->surface().restitution;
    if (restitution == 0 || seconds <= 0) return std::nullopt;
    // The height above the surface is the parabola that has the right ends and the right change of speed.
    const double height = max(dot(hit.start - point, normal), 0.0);
    const double acceleration = dot(end.velocity - start.velocity, normal) / seconds;
    const double speed = dot(end.position - hit.start, normal) / seconds - acceleration * seconds / 2;
    const double impact_speed = sqrt(max(square(speed) - 2 * acceleration * height, 0.0));
    if (2 * restitution * impact_speed <= -acceleration * seconds || impact_speed == 0) return std::nullopt;
    if (speed < 0) return min(2 * height / (impact_speed - speed), seconds);
    if (acceleration < 0) return min((speed + impact_speed) / -acceleration, seconds);
    return std::nullopt;
}

}  // namespace

Particle fly_among(std::span<const Obstacle> obstacles, const Flight& flight, Particle start, Particle end,
                   double seconds) {
    bool is_sliding = false;
    for (int contacts = 1;; ++contacts) {
        const Hit hit = first_hit(obstacles, start, end.position, seconds);
        if (hit.obstacle == nullptr) return end;
        const auto& [point, normal] = hit.contact;
        if (contacts == most_contacts) {
            end.position = point;
            end.velocity = hit.obstacle->velocity_at(point);
            return end;
        }
        if (const std::optional<double> time = time_of_bounce(hit, start, end, seconds)) {
            // A slide that ends in a bounce has already been worked out to the end of the step.
            const Vec3 slid_velocity = mix(start.velocity, end.velocity, *time / seconds);
            start = flight.after(start, *time);
            if (is_sliding) start.velocity = slid_velocity;
            seconds -= *time;
            // The flight curves away from the straight path that was tested. Only beside a convex solid is
            // the whole tangent plane known to be outside.
            const Vec3 flown = hit.obstacle->carried(start.position, seconds);
            const bool keeps_curve = hit.obstacle->is_convex() && !is_sliding;
            const Vec3 impact = keeps_curve ? flown - normal * dot(flown - point, normal) : point;
            start.position = hit.obstacle->carried_back(impact, seconds);
            collide(start, hit, hit.obstacle->surface().restitution);
            end = flight.after(start, seconds);
            is_sliding = false;
        } else {
            // The end is moved out of the surface, and the next round tests the path that leads there.
            const double depth = max(dot(point - end.position, normal), 0.0);
            end.position += normal * depth + friction_against(end.position - hit.start, hit, depth);
            collide(end, hit, 0);
            is_sliding = true;
        }
    }
}

}  // namespace sim::particles
