// The narrow phase of a step: its manifolds, from the pairs that may touch and the manifolds of the step
// before.
//
// Contacts are speculative: they are made before the surfaces meet, and the solver lets the separation just
// close. Those of a fast pair are taken at its time of impact, found by conservative advancement (Mirtich
// 1996), so that a body neither passes through a wall nor catches on a corner that it would have missed.
#pragma once

#include "kernels/collision/broad_phase.hpp"
#include "kernels/collision/contact_cache.hpp"

namespace sim::collision {

/// A subdivision asks for a body's step to be cut into pieces. What follows a violent impact cannot be
/// foreseen from the velocities before it, nor what a fast spin brings round.
struct Subdivision {
    static constexpr double most_pieces = 1024;

    std::uint32_t body;
    int pieces;  ///< the step should be cut into this many

    Subdivision(std::uint32_t index, double wanted)
        : body(index), pieces(static_cast<int>(std::ceil(min(wanted, most_pieces)))) {}
};

/// Gives the forces of an old manifold to the new one that is most like it, each to the nearest point.
void transfer_warm_start(const PersistentManifold& old, std::span<const ContactKey> keys,
                         std::span<PersistentManifold> manifolds);

class NarrowPhase {
public:
    /// Fills `found`, leaving out the pairs that have a body whose flag is set, if there are flags.
    void find_contacts(std::span<const SweptBody> swept_bodies, const BroadPhase& broad_phase,
                       std::span<const std::uint8_t> is_apart, const ContactCache& before, const Step& step,
                       ContactCache& found);

    /// Returns the bodies of the last search that need more than one piece.
    std::span<const Subdivision> subdivisions() const { return subdivisions_; }

private:
    struct Block {
        ContactCache cache;
        std::vector<ContactPoint> contacts;
        std::vector<const SweptBody*> neighbors;
        std::size_t start = 0;
        std::vector<Subdivision> subdivisions;
    };
    class Search;

    std::vector<Block> blocks_;
    std::vector<Subdivision> subdivisions_;
};

}  // namespace sim::collision
