#include "kernels/coupling/squeezes.hpp"

#include <algorithm>
#include <cassert>

namespace sim::coupling {
namespace {

/// Points within this share of the thickness of the deepest bear the load with it, as a layer yields a
/// little.
constexpr double pressed_share = 0.3;
/// A layer that moves farther than this share of its thickness in an interval slides.
constexpr double sliding_share = 0.01;

/// A point that cannot bear has to, once it is deeper by this share of the thickness than all that can.
constexpr double unborne_share = 0.1;
/// An overlap of up to this share of the thickness is undone. It allows for a point that has just come to
/// bear.
constexpr double undone_share = 1.5 * unborne_share;
/// A layer is not pressed thinner than by this share of the thickness.
constexpr double crushed_share = 0.75;

/// m. A slight overlap is the error of an interval, and is undone. A deeper one, or one of a pile, is a layer
/// that was drawn into a wedge, and to lift the solid off it would be work that nothing has done.
double kept_separation(const Squeeze& at) {
    if (at.separation > (at.padding > 0 ? 0 : -undone_share * at.thickness)) return at.separation;
    return min(0.0, at.separation + at.padding + crushed_share * at.thickness);
}

/// m/s in the mean of the interval, of what is at `point` now. On the tangent of a turning table a body would
/// creep outward.
Vec3 mean_velocity(const Collider& collider, const Vec3& point, const Vec3& normal, double duration) {
    const Vec3& spin = collider.angular_velocity;
    return collider.velocity_at(point) +
           tangential(cross(spin, cross(spin, point - collider.pose.position)), normal) * (duration / 2);
}

}  // namespace

void Squeezes::add_manifold(std::span<Squeeze> squeezes, const Interval& interval,
                            std::span<const Collider> solids, const BodyPaths& bodies) {
    const Squeeze& deepest = squeezes.front();
    const auto [first, second] = deepest.solids;
    assert(first < bodies.count() && first < second);
    const auto is_pressed = [&](const Squeeze& at) {
        return at.separation <= deepest.separation + pressed_share * deepest.thickness;
    };

    Manifold manifold{{squeezes.begin(), std::ranges::find_if_not(squeezes, is_pressed)}};
    const bool is_second_body = second < bodies.count();
    const bool is_second_heavier = !is_second_body || bodies.body(second).mass > bodies.body(first).mass;
    manifold.strong_side =
        int{std::pair(deepest.friction[1], is_second_heavier) > std::pair(deepest.friction[0], false)};
    const bool is_sliding = sliding_.contains(deepest.solids);

    manifold.first_contact = contacts_.size();
    // A point on a flank is borne by one further in, if there is one. If the flank is deeper than all of
    // those, it has none.
    const auto bearing = std::ranges::find_if(squeezes, &Squeeze::can_bear);
    const auto must_bear = [&](const Squeeze& at) {
        return bearing == squeezes.end()
                   ? &at == &deepest
                   : at.separation < min(0.0, bearing->separation) - unborne_share * at.thickness;
    };
    for (const Squeeze& at : squeezes) {
        if (!at.can_bear && !must_bear(at)) continue;
        GivenContact& contact =
            contacts_.emplace_back(GivenContact{first, {}, at.contact_point, at.normal, kept_separation(at)});
        contact.friction = is_sliding ? 0 : min(at.friction[0], at.friction[1]);
        if (is_second_body) {
            contact.other = second;
        } else {
            contact.surface_velocity =
                second == no_index ? at.velocity
                                   : mean_velocity(solids[second], at.point, at.normal, interval.duration());
        }
    }
    manifold.end_contact = contacts_.size();
    manifolds_.push_back(manifold);
}

void Squeezes::resolve(std::span<Squeeze> squeezes, const Interval& interval,
                       std::span<const Collider> solids, BodyPaths& bodies, std::span<const Shift> shifts,
                       BodyContacts& contacts) {
    std::ranges::stable_sort(squeezes, {},
                             [](const Squeeze& at) { return std::pair(at.solids, at.separation); });
    manifolds_.clear();
    contacts_.clear();
    for (auto begin = squeezes.begin(); begin != squeezes.end();) {
        const auto end = std::find_if(begin, squeezes.end(),
                                      [&](const Squeeze& at) { return at.solids != begin->solids; });
        add_manifold({begin, end}, interval, solids, bodies);
        begin = end;
    }
    impulses_.resize(contacts_.size());
    bodies.predict(interval, contacts_, impulses_);

    for (Manifold& manifold : manifolds_) {
        double impulse = 0;
        for (std::size_t index = manifold.first_contact; index < manifold.end_contact; ++index)
            impulse += dot(impulses_[index], contacts_[index].normal);
        if (!(impulse > 0)) continue;
        const double load =
            impulse * interval.substep / interval.substeps / static_cast<double>(manifold.pressed.size());
        for (const Squeeze& at : manifold.pressed) {
            if (at.stencil.count == 0) continue;
            const auto side = [&](int which) {
                const std::uint32_t solid = at.solids[which];
                BodyContact contact{
                    {at.stencil, at.normal.as<float>(), 0, 0, static_cast<float>(at.friction[which])}};
                if (solid < bodies.count()) {
                    contact.body = &bodies[solid];
                    contact.arm = at.point - contact.body->center;
                } else {
                    contact.move_with(solids[solid], at.point, interval);
                }
                return contact;
            };
            contacts.add(Grip{side(manifold.strong_side), side(1 - manifold.strong_side), load}, shifts);
            ++manifold.grip_count;
        }
    }
}

bool Squeezes::find_sliding(const BodyContacts& contacts) {
    const std::size_t known = sliding_.size();
    std::size_t grip = 0;
    for (const Manifold& manifold : manifolds_) {
        const Squeeze& deepest = manifold.pressed.front();
        std::size_t slipped = 0;
        for (const std::size_t end = grip + manifold.grip_count; grip < end; ++grip)
            slipped += contacts.slip_of_grip(grip) > sliding_share * deepest.thickness ? 1 : 0;
        if (2 * slipped > manifold.grip_count && min(deepest.friction[0], deepest.friction[1]) > 0)
            sliding_.insert(deepest.solids);
    }
    return sliding_.size() > known;
}

}  // namespace sim::coupling
