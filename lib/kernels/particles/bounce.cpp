#include "kernels/particles/bounce.hpp"

#include <utility>

namespace sim::particles {
namespace {

/// In one step. A particle that needs more is wedged, and stays at its last contact.
constexpr int most_contacts = 16;

struct Hit {
    const Obstacle* obstacle = nullptr;
    Contact contact;
    Vec3 start;  ///< of the particle, carried along with the obstacle to the end of the step
};

Hit first_hit(const Obstacles& obstacles, const Particle& start, const Vec3& end, double seconds) {
    Hit first;
    double soonest = infinity;
    obstacles.for_each_in_way(start.position, end, start.radius, [&](const Obstacle& obstacle) {
        const Vec3 from = obstacle.carried(start.position, seconds);
        const std::optional<Contact> contact = obstacle.sweep(from, end, start.radius);
        if (!contact) return;
        const double above = max(dot(from - contact->point, contact->normal), 0.0);
        const double fraction = above / (above + abs(dot(end - contact->point, contact->normal)) + skin);
        if (fraction >= soonest) return;
        soonest = fraction;
        first = {&obstacle, *contact, from};
    });
    return first;
}

/// The change that friction makes to `motion` along a surface, given the push along the surface's normal.
Vec3 friction_against(const Vec3& motion, const Hit& hit, double push) {
    const Vec3 sliding = motion - hit.contact.normal * dot(motion, hit.contact.normal);
    const double size = length(sliding), most = hit.obstacle->surface().friction * push;
    return size > most ? sliding * (-most / size) : -sliding;
}

void rebound(Particle& particle, const Hit& hit) {
    const Vec3 relative = particle.velocity - hit.obstacle->velocity_at(hit.contact.point);
    const double push =
        (1 + hit.obstacle->surface().restitution) * max(-dot(relative, hit.contact.normal), 0.0);
    particle.velocity += hit.contact.normal * push + friction_against(relative, hit, push);
}

/// Holds a particle's displacement, or its velocity, out of the surfaces that it slides on.
class Support {
public:
    /// The change that makes `motion`, which leads `depth` too far into the surface, end on it.
    Vec3 correct(const Vec3& motion, double depth, const Hit& hit) {
        if (depth <= 0) return {};
        // In a groove the last surface gives up, or adds, as much push as keeps the particle on both.
        const Vec3& normal = hit.contact.normal;
        const double cosine = dot(normal, normal_), squared_sine = 1 - square(cosine);
        const double released = squared_sine > 1e-9 ? min(cosine * depth / squared_sine, push_) : 0;
        push_ = depth + cosine * released;
        const Vec3 change = normal * push_ - std::exchange(normal_, normal) * released;
        return change + friction_against(motion + change, hit, max(push_ - released, 0.0));
    }

    bool is_pushing() const { return push_ > 0; }

private:
    Vec3 normal_;
    double push_ = 0;
};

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

Particle fly_among(const Obstacles& obstacles, const Flight& flight, Particle start, double seconds) {
    Particle end = flight.after(start, seconds);
    Support position_support, velocity_support;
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
            if (position_support.is_pushing()) start.velocity = slid_velocity;
            seconds -= *time;
            // The flight curves away from the straight path that was tested, so its end may not be free.
            const Vec3 flown = hit.obstacle->carried(start.position, seconds);
            const Vec3 impact = flown - normal * dot(flown - point, normal);
            start.position = point;
            const bool is_free = first_hit(obstacles, start, impact, 0).obstacle == nullptr;
            start.position = hit.obstacle->carried_back(is_free ? impact : point, seconds);
            rebound(start, hit);
            end = flight.after(start, seconds);
            position_support = velocity_support = {};
        } else {
            // The end is moved out of the surface, and the next round tests the path that leads there.
            const Vec3 relative = end.velocity - hit.obstacle->velocity_at(point);
            end.position +=
                position_support.correct(end.position - hit.start, dot(point - end.position, normal), hit);
            end.velocity += velocity_support.correct(relative, -dot(relative, normal), hit);
        }
    }
}

}  // namespace sim::particles
