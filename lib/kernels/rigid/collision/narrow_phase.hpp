// The contacts of a step, from the pairs that may touch and the contacts of the step before.
//
// Contacts are speculative: they are made before the surfaces meet, and stop them at the gap. Those of a fast
// pair are taken where it will first touch, found by conservative advancement (Mirtich 1996), so that a body
// neither passes through a wall nor catches on a corner that it would have missed.
#pragma once

#include "kernels/rigid/collision/broad_phase.hpp"
#include "kernels/rigid/collision/contacts.hpp"

namespace sim::rigid {

class NarrowPhase {
public:
    /// Fills `found`. Returns into how many pieces the step should be cut: what follows a violent impact
    /// cannot be foreseen from the velocities before it.
    double find_contacts(std::span<const Mover> movers, const BroadPhase& broad_phase, const Contacts& before,
                         const Step& step, Contacts& found);

private:
    struct Block {
        Contacts contacts;
        std::vector<Touch> touches;
        std::size_t start = 0;
        double pieces = 0;
    };
    std::vector<Block> blocks_;
};

}  // namespace sim::rigid
