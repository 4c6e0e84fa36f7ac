// Keeps the inside of a boat dry. Water has one level in a cell, which would wet all that lies under it, so a
// hollow is decked over at the height of its rim. The deck sinks to the floor as water comes over the rim.
#pragma once

#include "kernels/waves/outline.hpp"

namespace sim::waves {

/// Where water would first come into the deepest hollow.
struct Rim {
    Vec3 place;
    double depth = 0;  ///< m of the hollow
};

class Hollows {
public:
    /// `outline` is welded, so that its triangles join.
    explicit Hollows(Outline& outline);

    /// Raises the vertices of `placed` that lie in a hollow or a sealed cavity. `flooded` is from 0 to 1.
    std::optional<Rim> deck_over(Outline& placed, const Basin& basin, double flooded) const;

private:
    std::vector<std::vector<std::uint32_t>> neighbors_;  ///< by vertex
};

}  // namespace sim::waves
