// Takes out of a mesh's motion the ripples that are as short as its elements.
//
// They are no waves of the solid: they travel too slowly or not at all, and gather in the cut elements of the
// surface, which explicit steps would leave crawling for ever. What is damped is the velocity of each middle
// node against the mean of its edge's ends. In a smooth motion the energy of that falls with the fourth power
// of the elements' size.
#pragma once

#include "kernels/soft/element.hpp"

namespace sim::soft {

class RippleFilter {
public:
    /// A node that `is_led` keeps its velocity.
    RippleFilter(const ElementMesh& mesh, std::span<const double> mass, std::span<const std::uint8_t> is_led);

    /// Keeps the momentum, and never adds energy. At a `strength` of 1, its most, a ripple loses about a
    /// sixth.
    void apply(std::span<Vec3> velocity, double strength);

private:
    struct Edge {
        std::uint32_t from = 0, middle = 0, to = 0;
        double mass = 0;  ///< kg, effective, if each end were shared out among its edges
    };

    std::vector<Edge> edges_;
    std::vector<double> inverse_mass_;
    std::vector<Vec3> impulses_;  ///< scratch, by edge
};

}  // namespace sim::soft
