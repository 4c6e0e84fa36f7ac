// What a rod reports of itself.
#include "kernels/parallel/parallel.hpp"
#include "kernels/rods/joint.hpp"
#include "kernels/rods/rod.hpp"

namespace sim::rods {

/// rad over the half segment next to a clamp, along the strand.
Vec3 Rod::clamp_turn(std::size_t strand, int side) const {
    const Quat &clamp = clamps_[hold_of(strand, side)],
               &own = sections_[first_node(strand) + (side == 0 ? 0 : segments() - 1)].frame;

    return side == 0 ? turn_between(clamp, own) : turn_between(own, clamp);
}

double Rod::elastic_energy_of(std::size_t strand) const {
    const auto of_turn = [&](const Vec3& turn, double span) {
        return (twisting_ * square(turn.x) + bending_ * (square(turn.y) + square(turn.z))) / (2 * span);
    };
    const std::uint32_t first = first_node(strand), last = first + segments();
    double energy = 0;
    for (std::uint32_t node = first; node < last; ++node) {
        const Section& section = sections_[node];
        energy += square(section.tension) * rest_[node].length / (2 * stretching_);
        if (node > first)
            energy += of_turn(turn_between(sections_[node - 1].frame, section.frame) - rest_[node].turn,
                              rest_[node].span);
    }
    for (int side = 0; side < 2; ++side) {
        if (end(side).type == Support::clamped)
            energy += of_turn(clamp_turn(strand, side), rest_[side == 0 ? first : last].span);
    }
    return energy;
}

Statistics Rod::statistics(const Vec3& gravity) const {
    const auto of_strands = [&](std::size_t begin, std::size_t end) {
        Statistics sum{.max_tension = -infinity};
        for (std::size_t node = first_node(begin); node < first_node(end); ++node) {
            sum.kinetic_energy += (mass_[node] * squared_length(velocity_[node]) +
                                   inertia(node) * square(sections_[node].spin)) /
                                  2;
            sum.potential_energy -= mass_[node] * dot(gravity, position_[node]);
            sum.momentum += velocity_[node] * mass_[node];
            if (rest_[node].length == 0) continue;
            sum.length += distance(position_[node], position_[node + 1]);
            sum.max_tension = max(sum.max_tension, sections_[node].tension);
        }
        for (std::size_t strand = begin; strand < end; ++strand)
            sum.elastic_energy += elastic_energy_of(strand);
        return sum;
    };
    return parallel_reduce(strand_count(), 64, Statistics{.max_tension = -infinity}, of_strands,
                           [](const Statistics& a, const Statistics& b) {
                               return Statistics{a.kinetic_energy + b.kinetic_energy,
                                                 a.potential_energy + b.potential_energy,
                                                 a.elastic_energy + b.elastic_energy,
                                                 a.momentum + b.momentum,
                                                 a.length + b.length,
                                                 max(a.max_tension, b.max_tension)};
                           });
}

// An end has the curvature at rest of the joint next to it, and what its clamp adds. The tension of a held
// end is drawn on from the last two segments.
Strain Rod::strain_at(std::size_t node) const {
    const auto strain_of = [](double tension, const Vec3& rate) {
        return Strain{tension, length(Vec2{rate.y, rate.z}), rate.x};
    };
    const std::size_t strand = node / (segments() + 1), place = node - first_node(strand);
    if (place > 0 && place < segments())
        return strain_of((sections_[node - 1].tension + sections_[node].tension) / 2,
                         turn_between(sections_[node - 1].frame, sections_[node].frame) / rest_[node].span);

    const int side = place == 0 ? 0 : 1;
    const std::size_t inner = side == 0 ? node + 1 : node - 1, segment = min(node, inner),
                      next = segments() == 1 ? segment
                             : side == 0     ? segment + 1
                                             : segment - 1;
    Vec3 rate = rest_[inner].turn / rest_[inner].span;
    if (end(side).type == Support::clamped) rate += clamp_turn(strand, side) / rest_[node].span;
    return strain_of(is_held(side) ? mix(sections_[next].tension, sections_[segment].tension, 1.5) : 0, rate);
}

}  // namespace sim::rods
