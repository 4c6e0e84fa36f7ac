// Each particle's neighbours, and the sums over them. Eight particles make a *batch*, one in each lane.
#pragma once

#include "kernels/liquid/sph/contacts.hpp"

namespace sim::liquid::sph {

/// One neighbour for each particle of a batch. A particle that has no more is its own, which adds nothing.
struct Slot {
    Lane<std::int32_t> points;
    /// The kernel's gradient by the particle's place. The solves are bound by memory, and 16 bits halve that.
    std::array<Lane<std::int16_t>, 3> gradient;
};

/// What a `Slot` counts its gradient in; the steepest is under 1, with all its images.
inline constexpr float gradient_unit = 1.0F / 32768;

/// The particles that one thread takes at a time.
inline constexpr std::size_t block_size = 512;

struct Block {
    LargeArray<Slot> slots;
    std::array<std::uint32_t, block_size / lane_count + 1> starts{};  ///< by batch
};

struct Neighbors {
    const Points* points = nullptr;
    std::vector<Block> blocks;

    Scalars densities;  ///< with the solids' shares
    /// The gradient of that by the particle's own place, and the sum of the neighbours' squared gradients.
    Rows gradients;
    /// Half of what each point's matrix of second moments lacks of the identity: its diagonal, and yz, zx,
    /// xy.
    Rows stretches, shears;
};

/// Also gives the contacts their densities and slopes.
void find_neighbors(const Points& points, const Sides& sides, Contacts& contacts, Neighbors& neighbors);

// These read a field at every point, and write one at the particles, which must be another.

/// The velocity that the pressures add, and the pressure itself as the spare.
void sum_pressure_forces(const Neighbors& neighbors, const Scalars& pressures, Rows& changes);

/// How fast the density rises while the solids stand still, less `smoothing` times the spare's excess over
/// the neighbours', by their squared gradients.
void sum_compression(const Neighbors& neighbors, const Rows& velocities, float smoothing, Scalars& rates);

/// The acceleration by a kinematic viscosity of 1.
void sum_dashpots(const Neighbors& neighbors, const Rows& velocities, Rows& accelerations);

/// Takes all four numbers part of the way to the neighbours' mean, so that a checkerboard all but vanishes.
void blur(const Neighbors& neighbors, const Rows& field, Rows& blurred);

/// `normals` are of unit length, with a weight as the spare. The result is the sum of both curvatures times a
/// weight as x, and that weight as y.
void sum_curvatures(const Neighbors& neighbors, const Rows& normals, Rows& curvatures);

}  // namespace sim::liquid::sph
