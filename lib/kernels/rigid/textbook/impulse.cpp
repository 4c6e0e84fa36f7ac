// The impulse method (Hahn 1988; Moore and Wilhelms 1988), with one impulse at the mean of the vertices that
// collide:
//
//     a vertex collides when   φ < 0 and v·n < 0
//     the velocity wanted is   v′ = −e vₙ + a vₜ,   a = max(1 − μ (1 + e) |vₙ| / |vₜ|, 0)
//     the impulse for it is    j = K⁻¹ (v′ − v)
#include <algorithm>
#include <cassert>

#include "kernels/rigid/textbook/vertex_body.hpp"

namespace sim::rigid {
namespace {

/// A vertex within this share of the body's size counts as inside, so that a resting face stays in touch.
constexpr double impulse_skin = 1e-3;
/// A vertex goes in by at most this share of the body's size before it is caught.
constexpr double deepest_entry = 0.01;
/// A body at rest rocks from one impulse to the next, by as much as it can fall between them.
constexpr double longest_rocking = 1e-3;  // s
/// Restitution fades out below the speed of a fall this long, or a body would never come to rest.
constexpr double fading_fall = 0.02;  // s

/// Returns the mean of the contact points that move inwards, if any do.
std::optional<VertexContact> mean_collision(const VertexBody& body, std::span<const VertexContact> contacts) {
    VertexContact mean{.surface = contacts.front().surface};
    double count = 0;
    for (const VertexContact& contact : contacts) {
        if (dot(body.velocity_of(contact), contact.normal) >= 0) continue;
        mean.arm += contact.arm;
        mean.normal += contact.normal;
        mean.surface_velocity += contact.surface_velocity;
        ++count;
    }
    if (count == 0) return std::nullopt;
    mean.arm = mean.arm / count;
    mean.normal = normalized(mean.normal);
    mean.surface_velocity = mean.surface_velocity / count;
    return mean;
}

void bounce(VertexBody& body, const VertexContact& contact) {
    const Vec3 velocity = body.velocity_of(contact);
    const double approach = -dot(velocity, contact.normal);
    if (approach <= 0) return;
    const Vec3 slip = velocity + contact.normal * approach;
    const double fade = clamp(2 - 2 * fading_fall * length(body.step().gravity) / approach, 0.0, 1.0);
    const double restitution = contact.surface.restitution * fade;
    const double braking = contact.surface.friction * (1 + restitution) * approach;
    const double kept = length(slip) > braking ? 1 - braking / length(slip) : 0;
    const Vec3 wanted = contact.normal * (restitution * approach) + slip * kept;
    body.apply_impulse(contact.arm, inverse(body.inverse_mass_at(contact.arm)) * (wanted - velocity));
}

/// Applies one impulse for the contact points of one collider, and moves the body out of it.
void resolve_collision(VertexBody& body, std::span<const VertexContact> contacts) {
    assert(!contacts.empty());
    if (const std::optional<VertexContact> contact = mean_collision(body, contacts)) bounce(body, *contact);
    const VertexContact& deepest = *std::ranges::min_element(contacts, {}, &VertexContact::separation);
    if (deepest.separation < 0) body.shift(deepest.normal * -deepest.separation);
}

void advance_by_impulses(VertexBody& body) {
    const double skin = impulse_skin * body.kind().size;
    body.sense(skin);
    while (body.seconds_left() > 0) {
        const double room = max(body.clearance(), 0.0) + deepest_entry * body.kind().size;
        const double longest = body.contacts().empty() ? infinity : longest_rocking;
        body.fly(min(body.seconds_left(), min(longest, room / body.top_speed())));
        body.sense(skin);
        for (std::span rest = body.contacts(); !rest.empty();) {
            const auto count = static_cast<std::size_t>(
                std::ranges::count(rest, rest[0].collider, &VertexContact::collider));
            resolve_collision(body, rest.first(count));
            rest = rest.subspan(count);
        }
    }
}

}  // namespace

std::unique_ptr<Solver> solver_for(const ImpulseSettings& /*settings*/, const Model& model,
                                   const BodyState& /*start*/, std::span<const Collider> colliders) {
    require_solid_colliders(colliders);
    return make_vertex_solver(model, advance_by_impulses);
}

}  // namespace sim::rigid
