#include "kernels/cloth/contact.hpp"

#include "kernels/parallel/parallel.hpp"

namespace sim::cloth {
namespace {

/// s over which a small overlap is undone. The push stays in the velocity, so a quick one would add energy.
constexpr double recovery_time = 0.03;
/// m/s at which a deep overlap is undone.
constexpr double fastest_recovery = 1;
constexpr std::size_t contact_grain = 256;

Vec3f point_shift(const Stencil& stencil, const Shift* shifts) {
    Vec3f sum;
    for (std::uint32_t k = 0; k < stencil.count; ++k)
        sum += shifts[stencil.particles[k]].by * stencil.weights[k];
    return sum;
}

float point_mobility(const Stencil& stencil, const Shift* shifts) {
    float sum = 0;
    for (std::uint32_t k = 0; k < stencil.count; ++k) {
        sum += shifts[stencil.particles[k]].inverse_mass * square(stencil.weights[k]);
    }
    return sum;
}

void apply_impulse(const Stencil& stencil, const Vec3f& impulse, Shift* shifts) {
    for (std::uint32_t k = 0; k < stencil.count; ++k) {
        Shift& shift = shifts[stencil.particles[k]];
        if (shift.inverse_mass > 0) shift.by += impulse * (shift.inverse_mass * stencil.weights[k]);
    }
}

/// The move that puts the point back on the contact's plane, with friction, if it is beyond it. `moved` is
/// how far it has come against the surface in `substeps`.
std::optional<Vec3f> correction(Contact& contact, const Vec3f& moved, float substeps) {
    const float allowed = min(0.0F, contact.gap + contact.recovery * substeps);
    const float depth = allowed - contact.gap - dot(contact.normal, moved);
    const Vec3f stride = moved - contact.moved;
    contact.moved = moved;
    if (!(depth > 0)) return std::nullopt;
    const Vec3f slip = stride - contact.normal * dot(contact.normal, stride);
    const float grip = contact.friction * depth, squared_slip = squared_length(slip);
    const Vec3f move =
        contact.normal * depth - slip * (squared_slip > square(grip) ? grip / sqrt(squared_slip) : 1);
    contact.moved += move;
    return move;
}

}  // namespace

void Contact::keep_apart(double distance, double wanted, const Interval& interval) {
    const double overlap = max(wanted - distance, 0.0), deep = max(wanted / 2 - distance, 0.0);
    const double speed =
        (overlap - deep) / max(recovery_time, interval.duration()) + deep / interval.duration();
    gap = static_cast<float>(distance - wanted);
    recovery = static_cast<float>(min(speed, fastest_recovery) * interval.substep);
}

void ContactSet::assign(std::span<const Contact> contacts, std::size_t shift_count) {
    nodes_.clear();
    for (const Contact& contact : contacts) {
        nodes_.insert(nodes_.end(), contact.stencil.particles.begin(), contact.stencil.particles.end());
    }
    Coloring coloring = color_constraints(nodes_, 4, shift_count);
    contacts_.resize(contacts.size());
    parallel_for(contacts.size(), light_grain,
                 [&](std::size_t index) { contacts_[index] = contacts[coloring.order[index]]; });
    color_starts_ = std::move(coloring.starts);
}

void ContactSet::project(int substep, std::span<Shift> shifts) {
    const auto substeps = static_cast<float>(substep + 1);
    for (std::size_t color = 0; color + 1 < color_starts_.size(); ++color) {
        Contact* const contacts = &contacts_[color_starts_[color]];
        parallel_for(color_starts_[color + 1] - color_starts_[color], contact_grain, [&](std::size_t index) {
            Contact& contact = contacts[index];
            const Vec3f moved =
                point_shift(contact.stencil, shifts.data()) - contact.surface_stride * substeps;
            if (const auto move = correction(contact, moved, substeps)) {
                apply_impulse(contact.stencil, *move * (1 / point_mobility(contact.stencil, shifts.data())),
                              shifts.data());
            }
        });
    }
}

void BodyContactSet::assign(std::span<const BodyContact> contacts, std::size_t obstacle_count) {
    contacts_.assign(contacts.begin(), contacts.end());
    pushes_.assign(obstacle_count, {});
}

void BodyContactSet::project(int substep, std::span<Shift> shifts, std::span<const Obstacle> obstacles) {
    if (contacts_.empty()) return;
    for (std::size_t index = 0; index < obstacles.size(); ++index) {
        pushes_[index].shift += pushes_[index].impulse * obstacles[index].inverse_mass;
        pushes_[index].turn += obstacles[index].inverse_inertia * pushes_[index].angular_impulse;
    }
    const auto substeps = static_cast<float>(substep + 1);
    for (BodyContact& contact : contacts_) {
        const Obstacle& body = obstacles[contact.obstacle];
        Push& push = pushes_[contact.obstacle];
        const auto moved = [&] {
            return point_shift(contact.stencil, shifts.data()) - contact.surface_stride * substeps -
                   (push.shift + cross(push.turn, contact.arm)).as<float>();
        };
        const auto move = correction(contact, moved(), substeps);
        if (!move) continue;
        const Vec3 lever = cross(contact.arm, normalized(move->as<double>()));
        const double mobility = point_mobility(contact.stencil, shifts.data()) + body.inverse_mass +
                                dot(lever, body.inverse_inertia * lever);
        const Vec3 impulse = move->as<double>() / mobility, angular_impulse = cross(contact.arm, impulse);
        apply_impulse(contact.stencil, impulse.as<float>(), shifts.data());
        push.impulse -= impulse;
        push.angular_impulse -= angular_impulse;
        push.shift -= impulse * body.inverse_mass;
        push.turn -= body.inverse_inertia * angular_impulse;
        contact.moved = moved();
    }
}

void BodyContactSet::finish(const Interval& interval, std::span<Obstacle> obstacles) const {
    for (std::size_t index = 0; index < obstacles.size(); ++index) {
        Obstacle& obstacle = obstacles[index];
        Collider& collider = obstacle.collider;
        if (collider.is_moving()) collider = collider.after(interval.duration());
        const Push& push = pushes_[index];
        if (push.impulse == Vec3{} && push.angular_impulse == Vec3{}) continue;

        const Reaction reaction{push.impulse / interval.substep, push.angular_impulse / interval.substep,
                                push.shift, push.turn};
        const Vec3 center = obstacle.center() + push.shift,
                   spin = obstacle.inverse_inertia * reaction.angular_impulse;
        collider.pose.rotation = from_rotation_vector(push.turn) * collider.pose.rotation;
        collider.pose.position = center - rotate(collider.pose.rotation, obstacle.center_of_mass);
        collider.velocity +=
            reaction.impulse * obstacle.inverse_mass + cross(spin, collider.pose.position - center);
        collider.angular_velocity += spin;
        obstacle.reaction += reaction;
    }
}

}  // namespace sim::cloth
