// Projected Gauss–Seidel on the velocities of the nodes of hair, eight contacts at a time and on all threads.
//
// The nodes are cut into blocks. The contacts between the blocks i and i ^ d, for all i, share no node, and
// are one *task* each. Within a task, contacts of one colour share none either, and fill the lanes.
#pragma once

#include "kernels/core/function_ref.hpp"
#include "kernels/parallel/buckets.hpp"
#include "kernels/rods/hair/hair_search.hpp"

namespace sim::rods {

/// A node as the sweeps see it.
struct alignas(16) HairMass {
    Vec3f velocity;     ///< m/s at the end of the interval
    float inverse = 0;  ///< 1/kg
};

/// What a node has of its strand.
struct HairBody {
    std::uint32_t strand_start = 0;  ///< the strand's first node
    float root_of_friction = 0;
    float slowest_share = 1;  ///< see factorize_yielding
};

/// Idle lanes have the nodes of the first, and no mass.
struct alignas(32) HairBatch {
    std::array<Lane<std::uint32_t>, 2> nodes;
    std::array<Lane<float>, 2> along;
    VectorLanes normal, impulse;  ///< N·s
    Lane<float> closing;          ///< m/s at which the sides may close
    Lane<float> mass, friction;
    Lane<std::uint32_t> touches;
    std::uint32_t count = 0;
};

/// In hair_sweeps_simd.cpp. The first sweep only applies the impulses that the contacts have.
void sweep_hair(std::span<HairBatch> batches, bool is_first, HairMass* masses);

/// Strands stray from what is foreseen, so an interval may close only this share of a gap.
inline constexpr float closing_share = 0.5F;

/// Scratch.
class HairSweeps {
public:
    /// The masses last until the forces are taken.
    void assign(std::span<const HairTouch> touches, std::span<HairMass> masses,
                std::span<const HairBody> bodies, float seconds);
    void sweep(bool is_first);
    void give_forces(std::span<HairTouch> touches) const;

private:
    void for_each_task(FunctionRef<void(std::size_t)> work) const;
    void fill_task(std::size_t task, std::span<const HairTouch> touches, std::span<const HairBody> bodies);

    std::span<HairMass> masses_;
    float seconds_ = 0;
    std::vector<std::uint32_t> keys_;
    Buckets by_task_;
    std::vector<std::uint64_t> colors_;  ///< by node, a bit for each that it has in the present task
    std::vector<std::vector<HairBatch>> batches_;  ///< by task
};

}  // namespace sim::rods
