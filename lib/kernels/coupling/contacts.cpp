#include "kernels/coupling/contacts.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

/// s over which a small overlap is undone. The push stays in the velocity, so a quick one would add energy.
constexpr double recovery_time = 0.03;
constexpr std::size_t batch_grain = 64;

void put_in_lane(const Contact& contact, const Shift* shifts, ContactBatch& batch, std::size_t lane) {
    const Stencil& stencil = contact.stencil;
    batch.count = max(batch.count, stencil.count);
    batch.has_moving_surface =
        batch.has_moving_surface || contact.surface_stride != Vec3f{} || contact.surface_bend != Vec3f{};
    for (std::uint32_t k = 0; k < 4; ++k) {
        batch.offsets[k][lane] =
            static_cast<std::uint32_t>(stencil.nodes[k < stencil.count ? k : 0] * sizeof(Shift));
        batch.weights[k][lane] = k < stencil.count ? stencil.weights[k] : 0;
    }
    assert(inverse_mass_of(stencil, shifts) > 0);
    batch.mass[lane] = 1 / inverse_mass_of(stencil, shifts);
    batch.normal.set(lane, contact.normal);
    batch.anchor.set(lane, contact.anchor);
    batch.separation[lane] = contact.separation;
    batch.recovery[lane] = contact.recovery;
    batch.friction[lane] = contact.friction;
    batch.surface_stride.set(lane, contact.surface_stride);
    batch.surface_bend.set(lane, contact.surface_bend);
}

}  // namespace

double recovery_speed(double overlap, double deep, double duration) {
    return min((overlap - deep) / max(recovery_time, duration) + deep / duration, fastest_recovery);
}

void Contact::keep_apart(double distance, double wanted, const Interval& interval) {
    const double overlap = max(wanted - distance, 0.0), deep = max(wanted / 2 - distance, 0.0);
    separation = static_cast<float>(distance - wanted);
    recovery = static_cast<float>(recovery_speed(overlap, deep, interval.duration()) * interval.substep);
}

void Contact::move_with(const Collider& collider, const Vec3& point, const Interval& interval) {
    if (!collider.is_moving()) return;
    const Vec3& spin = collider.angular_velocity;
    const double substep = interval.substep;
    // The stride takes in the arc's third order, or whatever sticks to a turning table would creep ahead.
    const Vec3 lag = cross(spin, point - collider.pose.position) *
                     min(squared_length(spin * interval.duration()) / 6, 1.0);
    surface_stride =
        (collider.velocity_at(point) * substep).as<float>() - tangential((lag * substep).as<float>(), normal);
    // Along the normal the surface of a spinning ball stays where it is, though its points curve inward.
    const Vec3 centripetal = cross(spin, cross(spin, point - collider.pose.position));
    surface_bend = tangential((centripetal * (square(substep) / 2)).as<float>(), normal);
}

void NodeContacts::assign(std::span<const Contact> contacts, std::span<const Shift> shifts) {
    color_starts_.assign(1, 0);
    nodes_.clear();
    seated_.clear();
    for (const Contact& contact : contacts)
        nodes_.insert(nodes_.end(), contact.stencil.nodes.begin(), contact.stencil.nodes.end());
    const Coloring coloring = color_constraints(nodes_, 4, shifts.size());
    for (std::size_t color = 0; color < coloring.color_count(); ++color) {
        // Most contacts with a collider have one node, and a batch of those alone does a quarter of the work.
        for (const bool is_single : {true, false}) {
            std::ranges::copy_if(
                coloring.color(color), std::back_inserter(seated_),
                [&](std::uint32_t index) { return (contacts[index].stencil.count == 1) == is_single; });
        }
        color_starts_.push_back(batches_for(seated_.size()));
        seated_.resize(color_starts_.back() * lane_count, seated_.back());
    }
    batches_.resize(color_starts_.back());
    parallel_for(batches_.size(), batch_grain, [&](std::size_t index) {
        ContactBatch& batch = batches_[index];
        batch.count = 0;
        batch.has_moving_surface = false;
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            put_in_lane(contacts[seated_[index * lane_count + lane]], shifts.data(), batch, lane);
    });
}

void NodeContacts::relent(int substep, std::span<Shift> shifts) {
    parallel_blocks(batches_.size(), 2 * batch_grain, [&](std::size_t begin, std::size_t end) {
        relent_contacts(std::span(batches_).subspan(begin, end - begin), static_cast<float>(substep + 1),
                        shifts.data());
    });
}

float NodeContacts::solve(int substep, std::span<Shift> shifts) {
    float deepest = 0;
    for (std::size_t color = 0; color + 1 < color_starts_.size(); ++color) {
        const auto batches = std::span(batches_).subspan(color_starts_[color],
                                                         color_starts_[color + 1] - color_starts_[color]);
        const auto of_block = [&](std::size_t begin, std::size_t end) {
            return solve_contacts(batches.subspan(begin, end - begin), static_cast<float>(substep + 1),
                                  shifts.data());
        };
        deepest = parallel_reduce(batches.size(), batch_grain, deepest, of_block, std::ranges::max);
    }
    return deepest;
}

}  // namespace sim::coupling
