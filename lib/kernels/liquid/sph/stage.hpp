// What the parts of a substep share.
#pragma once

#include "kernels/liquid/sph/neighbors.hpp"

namespace sim::liquid::sph {

/// A particle beside an inflow, which moves as the inflow does. Those in the first two layers are held, so
/// that the others always have all their neighbours, and feel no jolt when a layer comes in.
struct Held {
    std::uint32_t particle = 0;
    Vec3f velocity;
};

struct Stage {
    const Units& units;
    const Sides& sides;
    const Points& points;
    const Contacts& contacts;
    const Neighbors& neighbors;
    coupling::Boundary& boundary;
    std::span<const Held> held;

    template <class Body>
    void for_each_particle(const Body& body) const {
        parallel_for(points.particle_count(), light_grain, body);
    }

    /// The sum of `term(particle)`, which may also write to that particle.
    template <class Sum = double, class Term>
    Sum sum(const Term& term) const {
        return parallel_reduce(
            points.particle_count(), light_grain, Sum{},
            [&](std::size_t begin, std::size_t end) {
                Sum part{};
                for (std::size_t index = begin; index < end; ++index) part += term(index);
                return part;
            },
            std::plus<>());
    }

    Vec3f velocity_of(const Contact& contact) const {
        return (boundary.velocity_at(contact.site) / units.speed()).as<float>();
    }
};

}  // namespace sim::liquid::sph
