#include "kernels/coupling/contacts.hpp"

#include <cassert>
#include <utility>

#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

/// s over which a small overlap is undone. The push stays in the velocity, so a quick one would add energy.
constexpr double recovery_time = 0.03;
/// m/s at which a deep overlap is undone.
constexpr double fastest_recovery = 1;
constexpr std::size_t contact_grain = 256;

/// Puts the point back on the contact's plane, if it is beyond it. The impulse that this takes is its
/// effective mass times the depth, so Coulomb's law lets friction undo a slip of up to `friction` times the
/// depth.
void solve_contact(Contact& contact, float substeps, Shift* shifts) {
    const Vec3f moved = shift_of(contact.stencil, shifts) - contact.surface_shift(substeps);
    const Vec3f stride = moved - std::exchange(contact.anchor, moved);
    const float depth = contact.depth(moved, substeps);
    if (!(depth > 0)) return;
    const Vec3f slip = tangential(stride, contact.normal);
    const float most_undone = contact.friction * depth, squared_slip = squared_length(slip);
    const Vec3f move = contact.normal * depth -
                       slip * (squared_slip > square(most_undone) ? most_undone / sqrt(squared_slip) : 1);
    contact.anchor += move;
    const float inverse_mass = inverse_mass_of(contact.stencil, shifts);
    assert(inverse_mass > 0);
    apply_impulse(contact.stencil, move * (1 / inverse_mass), shifts);
}

}  // namespace

void Contact::keep_apart(double distance, double wanted, const Interval& interval) {
    const double overlap = max(wanted - distance, 0.0), deep = max(wanted / 2 - distance, 0.0);
    const double speed =
        (overlap - deep) / max(recovery_time, interval.duration()) + deep / interval.duration();
    separation = static_cast<float>(distance - wanted);
    recovery = static_cast<float>(min(speed, fastest_recovery) * interval.substep);
}

void Contact::move_with(const Collider& collider, const Vec3& point, double substep) {
    if (!collider.is_moving()) return;
    const Vec3& spin = collider.angular_velocity;
    surface_stride = (collider.velocity_at(point) * substep).as<float>();
    // Along the normal the surface of a spinning ball stays where it is, though its points curve inward.
    const Vec3 centripetal = cross(spin, cross(spin, point - collider.pose.position));
    surface_bend = tangential((centripetal * (square(substep) / 2)).as<float>(), normal);
}

void NodeContacts::assign(std::span<const Contact> contacts, std::size_t shift_count) {
    contacts_.resize(contacts.size());
    color_starts_.assign(1, 0);
    if (contacts.empty()) return;
    nodes_.clear();
    for (const Contact& contact : contacts)
        nodes_.insert(nodes_.end(), contact.stencil.nodes.begin(), contact.stencil.nodes.end());
    Coloring coloring = color_constraints(nodes_, 4, shift_count);
    parallel_for(contacts.size(), collision::node_grain,
                 [&](std::size_t index) { contacts_[index] = contacts[coloring.order[index]]; });
    color_starts_ = std::move(coloring.starts);
}

void NodeContacts::solve(int substep, std::span<Shift> shifts) {
    const auto substeps = static_cast<float>(substep + 1);
    for (std::size_t color = 0; color + 1 < color_starts_.size(); ++color) {
        Contact* const contacts = &contacts_[color_starts_[color]];
        parallel_for(color_starts_[color + 1] - color_starts_[color], contact_grain,
                     [&](std::size_t index) { solve_contact(contacts[index], substeps, shifts.data()); });
    }
}

}  // namespace sim::coupling
