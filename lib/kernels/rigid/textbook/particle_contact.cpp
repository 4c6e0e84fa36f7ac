#include "kernels/rigid/textbook/particle_contact.hpp"

#include "kernels/rigid/textbook/force_law.hpp"

namespace sim::rigid {
namespace {

/// The share of its mean depth that a rigid body is pushed out by in a substep: little, so that an impact
/// lasts long enough to give its energy back.
constexpr double depth_relaxation = 1.0 / 25;
/// Likewise for its slip. A push at the rim also turns the body, which moves the rim up to four times as far.
constexpr double slip_relaxation = 1.0 / 4;

}  // namespace

void ParticleContact::correct(std::span<const Vec3> from, std::span<Vec3> to,
                              std::span<const Collider> colliders, double seconds, double surface_travel) {
    seen_at_.resize(shares_.size());
    hits_.clear();
    double touching_share = 0;
    for (std::size_t i = 0; i < shares_.size(); ++i) {
        clearance_[i] -= surface_travel;
        if (clearance_[i] > 0 && squared_length(to[i] - seen_at_[i]) < square(clearance_[i])) continue;
        seen_at_[i] = to[i];
        clearance_[i] = infinity;
        for (const Collider& collider : colliders) {
            const SurfaceDistance place = collider.distance_to(to[i]);
            clearance_[i] = min(clearance_[i], place.distance);
            if (place.distance >= 0) continue;
            hits_.push_back({i, place, to[i] - from[i] - collider.velocity_at(to[i]) * seconds,
                             combine(surface_, collider.surface)});
            touching_share += shares_[i];
        }
    }

    // Matching spreads a particle's correction over the whole body, so a fine mesh would sink and slide
    // unless the few particles that touch are moved that much farther.
    const auto gain = [&](double relaxation) {
        return 1 / (1 - pull_ + pull_ * touching_share / relaxation);
    };
    for (const auto& [particle, place, motion, surface] : hits_) {
        const double depth = -place.distance, leaving = dot(motion, place.normal);
        const double returned =
            leaving > creep_share * sqrt(depth_relaxation) * depth ? square(surface.restitution) : 1;
        const double push = depth * gain(depth_relaxation) * returned;
        const Vec3 slip = motion - place.normal * leaving;
        const double held = min(length(slip) * gain(slip_relaxation), surface.friction * push);
        to[particle] += place.normal * push - normalized(slip) * held;
    }
}

double deepest_particle(std::span<const Vec3> points, std::span<const Collider> colliders, double seconds) {
    double deepest = 0;
    for (const Collider& collider : colliders) {
        const Collider moved = collider.after(seconds);
        for (const Vec3& point : points) deepest = max(deepest, -moved.distance_to(point, 0).distance);
    }
    return deepest;
}

}  // namespace sim::rigid
