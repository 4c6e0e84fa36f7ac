#include "kernels/rigid/textbook/force_law.hpp"

namespace sim::rigid {
namespace {

/// Radians of the fastest vibration in one substep. The leapfrog rule is stable up to 2.
constexpr double phase_per_substep = 0.3;
/// A substep is ready for a landing on four corners, each of which gives way four times as easily as the
/// centre.
constexpr double landing_response = 16;
/// Before a barrier: the share of the least separation that a substep is planned to use, and the most that it
/// may.
constexpr double planned_share = 0.2, greatest_share = 0.7;

/// Until something can come within range, or else a small part of a vibration on the contacts.
double substep_length(const VertexBody& body, const ForceLaw& law) {
    double squared_frequency = 0;
    for (const VertexContact& contact : body.contacts()) {
        squared_frequency +=
            law.stiffness(contact.separation) * body.response_along(contact.arm, contact.normal);
    }
    squared_frequency =
        max(squared_frequency, landing_response * law.stiffness(law.range) / body.kind().mass);
    double seconds = phase_per_substep / sqrt(squared_frequency);
    const double speed = body.top_speed(), free_way = body.clearance() - law.range;
    if (law.least_separation) seconds = min(seconds, planned_share * body.clearance() / speed);
    if (free_way > 0) seconds = max(seconds, free_way / speed);
    return min(seconds, body.seconds_left());
}

/// The forces of `seconds`, one vertex after another. `ahead` is what gravity will add to the velocity, on
/// average, during the flight that follows.
void kick(VertexBody& body, const ForceLaw& law, double seconds, const Vec3& ahead) {
    for (const VertexContact& contact : body.contacts()) {
        const double response = body.response_along(contact.arm, contact.normal);
        const double approach = -dot(body.velocity_of(contact) + ahead, contact.normal);
        const double restitution = contact.surface.restitution,
                     whole = law.force(contact.separation) * seconds;
        const double creep =
            creep_share * sqrt(law.force(contact.separation) * (law.range - contact.separation) * response);
        const double to_creep_out = (approach + creep) / response;
        double push = clamp(to_creep_out, square(restitution) * whole, whole);
        if (law.least_separation && contact.separation < *law.least_separation)
            push = max(push, (1 + restitution) * approach / response);
        body.apply_impulse(contact.arm, contact.normal * push);

        // Coulomb friction, but no more than stops the vertex.
        const Vec3 velocity = body.velocity_of(contact) + ahead;
        const Vec3 slip = velocity - contact.normal * dot(velocity, contact.normal), along = normalized(slip);
        const double to_stop = length(slip) / body.response_along(contact.arm, along);
        body.apply_impulse(contact.arm, along * -min(contact.surface.friction * push, to_stop));
    }
}

}  // namespace

void advance_by_forces(VertexBody& body, const ForceLaw& law) {
    body.sense(law.range);
    while (body.seconds_left() > 0) {
        const double planned = substep_length(body, law);
        kick(body, law, planned / 2, body.step().gravity * (planned / 2));
        const bool must_stay_clear = law.least_separation && !body.contacts().empty();
        const double flown =
            must_stay_clear ? min(planned, greatest_share * body.clearance() / body.top_speed()) : planned;
        body.fly(flown);
        body.sense(law.range);
        kick(body, law, flown / 2, {});
    }
}

}  // namespace sim::rigid
