// A large island is cut into slabs, like a loaf. A contact then joins a slab to itself or to the next, so
// threads can take every other slab at once, and each keeps its own bodies in its cache.
#pragma once

#include "kernels/rigid/collision_shapes.hpp"

namespace sim::rigid {

/// Cuts `bodies` across their longest side into slabs of about equally many, numbered from `first_slab`, and
/// writes the slab of each to `slab_of`. Returns how many slabs there are, which is even.
std::uint32_t cut_into_slabs(std::span<const std::uint32_t> bodies, std::span<const SweptBody> swept_bodies,
                             std::uint32_t first_slab, std::span<std::uint32_t> slab_of);

}  // namespace sim::rigid
