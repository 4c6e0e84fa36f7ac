// A particle proposes a leg, and takes it only if the forces along it are resolved and a sweep finds its
// straight path free. Otherwise it learns something and proposes another: a shorter one, one that ends on the
// surface, one after a bounce, or one that slides. So it never moves along a path that was not tested.
#include "kernels/particles/bounce.hpp"

#include <array>
#include <cassert>
#include <string>

#include "kernels/core/errors.hpp"
#include "kernels/particles/collocation.hpp"

namespace sim::particles {
namespace {

/// When a height that starts at `first` > 0 and changes at `speed` reaches 0, on the parabola that ends at
/// `last` < 0 after `seconds`.
double time_of_impact(double first, double speed, double last, double seconds) {
    const double bend = (last - first - speed * seconds) / square(seconds);
    const double impact_speed = sqrt(max(square(speed) - 4 * bend * first, 0.0));
    return speed < 0 ? 2 * first / (impact_speed - speed) : (speed + impact_speed) / (-2 * bend);
}

/// Of two obstacles that crush a particle, it stays with a still one, or else with the earlier: colliders
/// come before rigid bodies, and those before cloth.
bool is_firmer(const Obstacle& a, const Obstacle& b) {
    return a.is_moving() != b.is_moving() ? b.is_moving() : &a < &b;
}

class Journey {
public:
    Journey(const Obstacles& obstacles, const Flight& flight, Supports& supports, const Particle& start,
            double seconds, double duration)
        : obstacles_(obstacles),
          flight_(flight),
          supports_(supports),
          particle_(start),
          duration_(duration),
          time_(duration - seconds) {
        supports_.clear();
    }

    Particle finish() {
        for (int legs = 0; legs < most_legs; ++legs) {
            try_leg();
            if (time_ == duration_) return particle_;
        }
        throw Divergence(std::string("a particle needs more than ") + std::to_string(most_legs) +
                         " substeps in one step, " +
                         (forces_ == Forces::stiff ? "because an attractor or the wind is too stiff"
                                                   : "to follow the colliders that it meets") +
                         "; raise time.steps_per_frame");
    }

private:
    enum class Forces { gentle, stiff, stiff_near_obstacle };

    /// The stages run from the cheapest test to the dearest: the free flight, its projection onto the
    /// supports, and the sweep. Each that fails lowers a limit or changes the particle, so no leg is proposed
    /// twice.
    void try_leg() {
        const double left = duration_ - time_;
        assert(left >= 0);
        const double seconds = min(min(left, force_limit_), min(contact_limit_, min(spin_limit_, landing_)));
        Kinematics<double> end;
        if (!fly(seconds, end)) return;
        Leg leg{particle_.position, end.position, time_,
                seconds == left ? duration_ : min(time_ + seconds, duration_)};
        if (forces_ == Forces::stiff && curves_near_obstacle(leg, seconds)) {
            forces_ = Forces::stiff_near_obstacle;
            return;
        }
        if (!supports_.contacts().empty()) {
            // Without a least leg, a particle would halve its way toward an edge for ever.
            constexpr double most_legs_to_an_edge = 16;
            const bool may_shorten = seconds * most_legs_to_an_edge > duration_;
            const Slide slide = supports_.hold(leg, particle_.radius, may_shorten, end);
            if (slide == Slide::too_long && !is_pinched(seconds)) return halve(seconds);
            if (slide != Slide::held) return stay_with_firmest();
            leg.to = end.position;
        }
        if (turns_too_far(leg, seconds)) return;
        if (const std::optional<Hit> hit = obstacles_.first_hit(leg, particle_.radius + least_separation))
            return is_pinched(seconds) ? stay_with_firmest() : meet(*hit, seconds);
        if (seconds == contact_limit_) contact_limit_ *= 2;
        move_to(end, leg.end_time < duration_ && stays_at_rest(end) ? duration_ : leg.end_time);
    }

    /// Supports that leave no room even for the shortest of legs have closed on the particle.
    bool is_pinched(double failed_seconds) const {
        return supports_.contacts().size() > 1 && failed_seconds < 0x1p-40 * duration_;
    }

    /// A particle that its supports hold still through one leg is held through the rest, if nothing changes.
    bool stays_at_rest(const Kinematics<double>& end) const {
        constexpr double least_speed = 1e-12;  // m/s; above the rounding of a projection
        if (supports_.contacts().empty() || !flight_.is_steady()) return false;
        if (length(particle_.velocity) > least_speed || length(end.velocity) > least_speed) return false;
        bool is_disturbed = false;
        obstacles_.for_each_in_way(
            end.position, end.position, particle_.radius + skin,
            [&](const Obstacle& obstacle) { is_disturbed = is_disturbed || obstacle.is_moving(); });
        return !is_disturbed;
    }

    void move_to(const Kinematics<double>& end, double time) {
        assert(time >= time_ && time <= duration_);
        particle_.position = end.position;
        particle_.velocity = end.velocity;
        time_ = time;
        landing_ = infinity;
        impacts_ = 0;
        supports_.clear();
    }

    void halve(double seconds) { contact_limit_ = seconds / 2; }

    /// Sets the end of a free flight, or else returns false and lowers a limit.
    bool fly(double seconds, Kinematics<double>& end) {
        if (forces_ != Forces::stiff) {
            const Damping<double> damping = damping_over(seconds, particle_.drag_rate);
            if (!flight_.can_be_stiff()) {
                end = flight_.after(particle_, damping, seconds);
                return true;
            }
            const bool is_gentle = flight_.try_after(particle_, damping, seconds, end);
            if (forces_ == Forces::gentle) {
                if (is_gentle) return true;
                forces_ = Forces::stiff;
            } else if (!is_gentle) {  // a straight path has to stand for the curved one
                halve(seconds);
                return false;
            }
        }
        const Collocated flown = collocate(flight_, particle_, time_, seconds);
        force_limit_ =
            flown.end && seconds < force_limit_ ? max(force_limit_, flown.next_seconds) : flown.next_seconds;
        if (flown.end) end = *flown.end;
        return flown.end.has_value();
    }

    bool curves_near_obstacle(const Leg& leg, double seconds) const {
        const double sag = distance(leg.to, leg.from + particle_.velocity * seconds) / 4;
        return obstacles_.first_hit(leg, particle_.radius + least_separation + sag).has_value();
    }

    /// A path is taken to be straight in an obstacle's own axes, which holds only while those turn little.
    bool turns_too_far(const Leg& leg, double seconds) {
        constexpr double most_turn = 0.1;  // rad; the path is then off by 0.13% of its distance from the axis
        if (obstacles_.top_spin() * seconds <= most_turn) return false;
        obstacles_.for_each_in_way(leg.from, leg.to, particle_.radius, [&](const Obstacle& obstacle) {
            if (obstacle.spin() > 0) spin_limit_ = min(spin_limit_, most_turn / obstacle.spin());
        });
        return seconds > spin_limit_;
    }

    /// m/s at which the particle leaves the contact's plane.
    double normal_speed(const Contact& contact) const {
        return dot(relative_velocity(contact), contact.plane.normal);
    }
    Vec3 relative_velocity(const Contact& contact) const {
        return particle_.velocity - contact.obstacle->velocity_at(contact.feature, particle_.position, time_);
    }

    void meet(const Hit& hit, double seconds) {
        if (hit.fraction == 0) return separate(hit.contact);
        Contact contact = hit.contact;
        const double clearance = particle_.radius + skin, height = contact.plane.distance - clearance;
        if (height <= skin && contact.is_half_space()) return touch(contact, seconds);
        if (height <= skin || contact.is_hollow()) {
            const SurfaceDistance nearest =
                contact.obstacle->distance_to(contact.feature, particle_.position, time_);
            if (contact.is_hollow()) contact.plane = nearest;
            if (abs(nearest.distance - clearance) <= skin) return touch(contact, seconds);
        }
        // The next leg aims to end on the surface. If the aim is off, it is taken again from nearer.
        const double last_height = height - (height + skin - least_separation) / hit.fraction;
        const double impact =
            height > skin / 8 ? time_of_impact(height, normal_speed(hit.contact), last_height, seconds) : 0;
        landing_ = impact > 0 && impact < seconds ? impact : seconds * hit.fraction / 2;
    }

    /// The particle is on the surface already: it bounces, or else slides. A bounce takes the normal velocity
    /// from
    /// −v to e v, which is an impulse of (1 + e) v for each kilogram, and friction takes up to μ times that
    /// from the sliding.
    void touch(const Contact& contact, double seconds) {
        constexpr double least_impact_speed = 1e-9;  // m/s; above the rounding of a slide
        constexpr int most_impacts = 16;  // at one moment; in a wedge they go on for ever, ever smaller
        const double approach = -normal_speed(contact);
        if (approach > least_impact_speed && impacts_ < most_impacts) {
            if (is_struck_from_both_sides(contact)) {
                supports_.clear();
                supports_.add(last_struck_);
                supports_.add(contact);
                return stay_with_firmest();
            }
            last_struck_ = contact;
            const Surface surface = supports_.surface_at(contact);
            const double push = (1 + surface.restitution) * approach;
            const Vec3 sliding = relative_velocity(contact) + contact.plane.normal * approach;
            particle_.velocity +=
                contact.plane.normal * push + friction_against(sliding, surface.friction * push);
            ++impacts_;
            supports_.clear();
        } else if (supports_.contains(contact) || supports_.contacts().size() == Supports::capacity) {
            supports_.clear();
            halve(seconds);
        } else {
            supports_.add(contact);
        }
    }

    /// Whether this contact and the last one that it struck both touch the particle, and crush it.
    bool is_struck_from_both_sides(const Contact& contact) const {
        const Obstacle* other = last_struck_.obstacle;
        if (other == nullptr || !(other->is_moving() || contact.obstacle->is_moving())) return false;
        const SurfaceDistance found = other->distance_to(last_struck_.feature, particle_.position, time_);
        if (abs(found.distance - particle_.radius - skin) > skin) return false;
        std::array surfaces{
            supports_.velocity_constraint(last_struck_, found.normal, particle_.position, time_),
            supports_.velocity_constraint(contact, contact.plane.normal, particle_.position, time_)};
        return is_crushing(surfaces);
    }

    /// Moves a particle out of what it overlaps, the shortest way that takes its centre through nothing else.
    void separate(Contact contact) {
        // A centre is swept as a ball, so that it cannot slip between two triangles.
        constexpr double centre_radius = skin / 8;
        const Vec3 start = particle_.position;
        const auto has_centre_outside = [&](const Obstacle& obstacle) {
            return !obstacle.is_within(2 * centre_radius, start, time_);
        };
        std::array<Constraint, Supports::capacity> ways;
        supports_.clear();
        for (std::size_t count = 1; count <= ways.size(); ++count) {
            supports_.add(contact);
            ways[count - 1] = {contact.plane.normal, particle_.radius + skin - contact.plane.distance};
            const std::optional<Vec3> move = project(std::span(ways).first(count), {});
            if (!move) break;
            const Vec3 place = start + *move;
            if (const auto crossing =
                    obstacles_.first_hit({start, place, time_, time_}, centre_radius, has_centre_outside)) {
                contact = crossing->contact;
            } else if (const auto overlap = obstacles_.first_hit({place, place, time_, time_},
                                                                 particle_.radius + least_separation)) {
                contact = overlap->contact;
                contact.plane.distance -= dot(contact.plane.normal, *move);
            } else {
                return move_to({place, particle_.velocity}, time_);
            }
        }
        stay_with_firmest();
    }

    /// A particle that has no room moves with one obstacle for the rest of the step, and the others overlap
    /// it.
    void stay_with_firmest() {
        assert(!supports_.contacts().empty());
        Contact holder = supports_.contacts().front();
        for (const Contact& contact : supports_.contacts()) {
            if (is_firmer(*contact.obstacle, *holder.obstacle)) holder = contact;
        }
        while (true) {
            const Obstacle& obstacle = *holder.obstacle;
            const Vec3 end = obstacle.carried(holder.feature, particle_.position, time_, duration_);
            const std::optional<Hit> hit = obstacles_.first_hit(
                {particle_.position, end, time_, duration_}, particle_.radius + least_separation,
                [&](const Obstacle& other) { return is_firmer(other, obstacle); });
            if (!hit) return move_to({end, obstacle.velocity_at(holder.feature, end, duration_)}, duration_);
            holder = hit->contact;
        }
    }

    const Obstacles& obstacles_;
    const Flight& flight_;
    Supports& supports_;
    Particle particle_;
    double duration_, time_;  ///< s
    Forces forces_ = Forces::gentle;
    Contact last_struck_;
    int impacts_ = 0;  ///< since the particle last moved

    // Seconds that a leg may last, for each reason.
    double force_limit_ = infinity, contact_limit_ = infinity, spin_limit_ = infinity, landing_ = infinity;
};

}  // namespace

Particle fly_among(const Obstacles& obstacles, const Flight& flight, const Particle& start, double seconds,
                   double duration, Supports& supports) {
    return Journey(obstacles, flight, supports, start, seconds, duration).finish();
}

}  // namespace sim::particles
